"""Finds weakened tests without blocking honest edits: the checkpoints' tests must pass on the new code too."""

import re
from collections.abc import Collection, Iterator
from posixpath import basename

from isdlc.gates import runs
from isdlc.gates.blocker import Blocker
from isdlc.gates.python_tests import fingerprint, only_adds_tests
from isdlc.gates.results import Run, file_of, names
from isdlc.gates.subject import Subject
from isdlc.gates.work import Work
from isdlc.project.text import some
from isdlc.scan.kinds import is_by_product, is_source

_WHOLE_SUITE = "the suite"


def check(subject: Subject, current: Run) -> Iterator[Blocker]:
    work = subject.code
    marks = work.checkpoints
    found: dict[str, Blocker] = {}
    if marks.red:
        red = work.run(marks.red)
        retired = [name for name in marks.declared.changed if not any(names(name, t) for t in red.failures)]
        found |= _replay(subject, current, marks.red, "in phase 05", retired)
    found |= _replay(subject, current, marks.base, "before the build", marks.declared.changed)
    yield from found.values()
    if not found:
        yield from _check_uncommitted(subject, current)


def _replay(subject: Subject, current: Run, checkpoint: str, when: str, excused: Collection[str]) -> dict[str, Blocker]:
    work = subject.code
    changes = work.changes_since(checkpoint)
    awaited = " ".join(work.run(checkpoint).failures.values())
    # New data stays, and so does a helper that the old tests were failing to import. Other new code goes.
    paths = {
        path: status
        for path, status in changes.items()
        if work.is_test(path) and (status != "A" or (is_source(path) and not _is_awaited(path, awaited)))
    }
    if checkpoint == work.checkpoints.base and all(_is_addition(work, path, paths[path]) for path in paths):
        paths = {}  # every build adds tests, and that alone is not worth a second run
    restored = [*paths, *work.settings_changed(checkpoint)]
    if not restored:
        return {}
    old = work.run(work.trees.restore(work.tree, checkpoint, restored))
    found = {}
    for test, reason in _regressions(old, current).items():
        if any(names(name, test) or names(test, name) for name in excused):
            continue
        if _copy_is_at_fault(work, test, current) and not _was_edited(work, test, checkpoint):
            subject.note(f"Not replayed, since it fails in any copy of the project: {test}.")
            continue
        message = f"{test}, as it stood {when}, fails on the new code: {reason}"
        fix = f"Undo the change to {some(restored, 3)}, and make the code pass. {runs.WAIVE}"
        found[test] = Blocker("test-weakened", message, fix, test)
    return found


def _is_addition(work: Work, path: str, status: str) -> bool:
    if status == "A":
        return basename(path) not in ("conftest.py", "__init__.py")
    before, after = (work.source(tree, path) for tree in (work.checkpoints.base, work.tree))
    return path.endswith(".py") and only_adds_tests(before, after)


def _is_awaited(path: str, failures: str) -> bool:
    module = re.escape(basename(path).partition(".")[0])
    return bool(re.search(rf"(?i)(?:no module named|cannot find module) '[^']*\b{module}\b", failures))


def _regressions(other: Run, current: Run) -> dict[str, str]:
    """What fails in another arrangement of the same code, beyond what is tolerated."""
    if other.timed_out or (other.exit_code and not other.failures and (other.tests or not other.report)):
        return {_WHOLE_SUITE: other.output[-400:] or "it did not finish"}
    return {test: reason for test, reason in other.failures.items() if test not in current.failures}


def _copy_is_at_fault(work: Work, test: str, current: Run) -> bool:
    return test in _regressions(work.run(work.tree, in_copy=True), current)


def _was_edited(work: Work, test: str, checkpoint: str) -> bool:
    file = file_of(test)
    if file == test:
        return test in work.changes_since(checkpoint) or test == _WHOLE_SUITE
    before, after = work.source(checkpoint, file), work.source(work.tree, file)
    return before != after and (fingerprint(before, test) or before) != fingerprint(after, test)


def _check_uncommitted(subject: Subject, current: Run) -> Iterator[Blocker]:
    """The tests must not lean on code that was written during the build and will not be committed."""
    work = subject.code
    generated = set(work.checkpoints.ignored)
    suspects = [
        path
        for path in work.outside
        if path not in generated
        and (path.endswith("/") or is_source(path))
        and not is_by_product(path)
        and (file := work.project.root / path).exists()
        and file.stat().st_mtime > work.checkpoints.started_at
    ]
    if suspects:
        bare = work.run(work.tree, in_copy=True, without=suspects)
        broken = [test for test in _regressions(bare, current) if not _copy_is_at_fault(work, test, current)]
        if broken:
            yield Blocker(
                "work-uncommitted",
                f"{some(broken, 3)} would fail in a fresh clone: git ignores or leaves out {some(suspects)}.",
                f"Run `git add -f` on what belongs to the work. {runs.WAIVE}",
                some(suspects),
            )
