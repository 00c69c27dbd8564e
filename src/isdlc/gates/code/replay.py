"""Finds weakened tests without blocking honest edits: the checkpoints' tests must pass on the new code too."""

import re
from collections.abc import Collection, Iterator
from posixpath import basename

from isdlc.gates.blocker import NOT_YOURS, WAIVE, Blocker
from isdlc.gates.code.losses import retired
from isdlc.gates.runs.results import EVERYTHING, Run, file_of, names
from isdlc.gates.sources.any_language import fingerprint, keeps_expectations
from isdlc.gates.sources.python import only_adds_tests
from isdlc.gates.subject import Subject
from isdlc.gates.work import Work
from isdlc.project.text import some
from isdlc.scan.kinds import is_source


def check(subject: Subject, current: Run) -> Iterator[Blocker]:
    work = subject.code
    marks = work.checkpoints
    found: dict[str, Blocker] = {}
    # Whoever let a test go has also let its old version fail.
    let_go = [waiver.subject for waiver in marks.waivers if waiver.code == "test-lost" and waiver.is_whole]
    if marks.red:
        excused = [*retired(work.declared, work.baseline, work.run(marks.red)), *let_go]
        found |= _replay(subject, current, marks.red, "when it was seen red", excused)
    found |= _replay(subject, current, marks.base, "before the build", [*work.declared, *let_go])
    yield from found.values()


def removed_with_their_code(work: Work, current: Run, name: str) -> bool:
    """Whether these tests are gone, and their old versions fail only because what they tested is gone too."""
    tests = work.baseline.named(name)
    if not tests or any(test in current.tests for test in tests):
        return False
    base = work.checkpoints.base
    files = [*_changed_test_files(work, work.baseline), *work.settings_changed(base)]
    old = work.run(work.with_tests_of(base, files, work.inline_tests_changed(base)))
    missing_name = (
        r"(?:Attribute|Import|ModuleNotFound|Name|Reference)Error|is not (?:a function|a constructor|defined)"
    )
    return all(old.unloaded_place_of(test) or re.search(missing_name, old.messages.get(test, "")) for test in tests)


def _replay(subject: Subject, current: Run, checkpoint: str, when: str, excused: Collection[str]) -> dict[str, Blocker]:
    work, then = subject.code, subject.code.run(checkpoint)
    files = [*_changed_test_files(work, then), *work.settings_changed(checkpoint)]
    mixed = work.inline_tests_changed(checkpoint)
    edited = [*files, *mixed]
    if not edited:
        return {}
    tree = work.with_tests_of(checkpoint, files, mixed)
    old = work.run(tree)
    if (failing := _regressions(old, current)) and not any(_was_edited(work, test, checkpoint) for test in failing):
        old = work.retry(tree)
    if old.flaky:
        subject.note(f"Flaky in a replay: {some(old.flaky)}.")
    found = {}
    for test, reason in _regressions(old, current).items():
        inside = [path for path in edited if test == EVERYTHING or names(file_of(test), path)]
        pairs = ((work.source(checkpoint, path), work.source(work.tree, path)) for path in inside)
        if any(names(name, test) or test in (EVERYTHING, *current.blind) or names(test, name) for name in excused):
            if test in current.tests and not any(then.named(name) == [test] for name in excused) and not current.blind:
                subject.note(f"Under a declared change, {test} now expects something else.")
            if test in old.unloaded or test in current.blind:
                subject.note(
                    f"Not replayed, since a declared change stops it from running as it was: {some(inside or edited)}."
                )
        elif _is_slip(test, reason, old, then) and inside and all(keeps_expectations(*p) for p in pairs):
            subject.note(f"Mended after phase 05 so as to run, with values and checks kept: {some(inside)}.")
        elif _copy_is_at_fault(work, test, current) and not _was_edited(work, test, checkpoint):
            subject.note(f"Not replayed, since it fails in any copy of the project: {test}.")
        else:
            name = "the suite" if test == EVERYTHING else test
            culprits = some(inside or edited, 3)
            fix = f"Make the code pass it, and take back your own edit to {culprits}. {NOT_YOURS} {WAIVE}"
            found[test] = Blocker(
                "test-weakened", f"{name}, as it stood {when}, fails on the new code: {reason}", fix, name
            )
    return found


def _is_slip(test: str, reason: str, old: Run, then: Run) -> bool:
    """It never got as far as its expectation, then or now: it does not load, or it misspells a name."""
    misspelt = re.match(r"NameError|ReferenceError|\w+ is not defined", reason)
    return test in then.failures and (test in old.unloaded or bool(misspelt))


def _changed_test_files(work: Work, then: Run) -> list[str]:
    awaited = " ".join(then.failures.values())
    # New data stays, and so does a helper that the old tests were failing to import. Other new code goes.
    paths = {
        path: status
        for path, status in work.changes_since(then.tree).items()
        if work.is_test(path) and (status != "A" or (is_source(path) and not _is_awaited(path, awaited)))
    }
    # Every build adds tests, and that alone is not worth a second run.
    is_base = then.tree == work.checkpoints.base
    return [] if is_base and all(_is_addition(work, path, paths[path]) for path in paths) else list(paths)


def _is_addition(work: Work, path: str, status: str) -> bool:
    if status == "A":
        return basename(path) not in ("conftest.py", "__init__.py") and "__mocks__/" not in path
    before, after = (work.source(tree, path) for tree in (work.checkpoints.base, work.tree))
    return path.endswith(".py") and only_adds_tests(before, after)


def _is_awaited(path: str, failures: str) -> bool:
    module = re.escape(basename(path).partition(".")[0])
    return bool(re.search(rf"(?i)(?:no module named|cannot find module) '[^']*\b{module}\b", failures))


def _regressions(other: Run, current: Run) -> dict[str, str]:
    """What fails in another arrangement of the same code, beyond what is tolerated."""
    if other.fault:
        return {EVERYTHING: other.fault.message[-600:]}
    return {
        test: why for test, why in other.failures.items() if test not in current.failures and test not in current.flaky
    }


def _copy_is_at_fault(work: Work, test: str, current: Run) -> bool:
    return test in _regressions(work.run(work.tree, in_copy=True), current)


def _was_edited(work: Work, test: str, checkpoint: str) -> bool:
    file = file_of(test)
    before, after = work.source(checkpoint, file), work.source(work.tree, file)
    if file == test or before is None:  # no one file is known to hold it
        return before is None or before != after
    return before != after and (fingerprint(before, test) or before) != fingerprint(after, test)
