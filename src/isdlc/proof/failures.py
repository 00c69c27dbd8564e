"""Tests that fail on the new code. An old failure excuses only itself, and only where tests are told apart."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from isdlc.project.kinds import is_manifest
from isdlc.project.text import counted, some
from isdlc.proof.model import Finding, Setting
from isdlc.proof.names import means
from isdlc.proof.trial import OLD_ON_OLD, Trial
from isdlc.runners.results import EVERYTHING, NO_SNAPSHOT, Result, Run, TestId, line_in

_MEND = "Mend the code."


def check_failures(trial: Trial) -> Iterator[Finding]:
    _refresh_base(trial)
    trial.head = head = trial.without_flakes(trial.head, lambda run: _new_failures(trial, run).keys())
    failing = _new_failures(trial, head)
    trial.failing = list(dict.fromkeys(test.family for test in failing))
    missing: dict[str, str] = {}  # packages, each with an error for want of it
    for test in innermost(failing):
        result = head.results[test]
        if package := _not_installed(trial, result.message):
            missing.setdefault(package, result.message)
            continue
        yield Finding(
            code="test-failing",
            level="blocker",
            message=f"{test} fails{failing[test]}: {result.message}",
            fix=_MEND,
            path=test.file or None,
            line=result.line or None,
            witness=_witness(trial, result),
        )
    unloaded = [place for place in head.load_errors if not _did_not_load_before(trial, place)]
    trial.has_new_failures = bool(failing or unloaded)
    for why, place in {head.load_errors[place]: place for place in reversed(unloaded)}.items():
        if package := _not_installed(trial, why):
            missing.setdefault(package, why)
            continue
        others = sum(head.load_errors[other] == why for other in unloaded) - 1
        what = ("The code" if place == EVERYTHING else place) + (
            f", like {counted(others, 'other file')}," if others else ""
        )
        culprit = next((path for path in trial.versions.source_changed if line_in(why, path)), None)
        yield Finding(
            code="test-failing",
            level="blocker",
            message=f"{what} does not load: {why}",
            fix=_MEND,
            path=culprit or (None if place == EVERYTHING else place),
            line=line_in(why, culprit or place) or None,
            witness=trial.witness(_some_test_in(trial.base, place)),
        )
    for package, why in missing.items():
        message = f"The change adds {package}, which is not installed: {why}"
        yield Finding(code="run-broken", level="unknown", message=message, fix="Install the change's dependencies.")
    yield from _check_ended(head)
    if EVERYTHING in head.load_errors and EVERYTHING not in unloaded:
        message = f"The code does not load, on the base either: {head.load_errors[EVERYTHING]}"
        yield Finding(code="run-broken", level="unknown", message=message, fix="Install or mend what it needs.")
    tolerated = [str(test) for test in innermost(head.failures) if test not in failing]
    if tolerated := sorted([*tolerated, *(place for place in head.load_errors if place not in unloaded)]):
        trial.tolerated = tolerated
        when = "before the build" if trial.claim.kind == "build" else "on the base"
        still = "still do" if tolerated[1:] else "still does"
        trial.note(f"{counted(len(tolerated), 'test')} failed {when} and {still}: {some(tolerated)}.")


def _refresh_base(trial: Trial) -> None:
    """A service may have come or gone since the base was run. If that shows in a few tests, it is run again."""
    head = trial.head
    if trial.claim.kind == "merge" and not (head.failures or head.load_errors):
        return  # nothing else asks for its base
    base = trial.base
    passed = base.passing if base.inherited else []
    accused = [test for test in passed if head.outcome(test) in ("failed", "skipped") or head.load_error_over(test)]
    excused = [
        test
        for test, result in head.failures.items()
        if test in base.failures and test not in head.exit_code_only and not is_named(trial, test)
        if _gist(base.failures[test].message) != _gist(result.message)
    ]
    today = trial.on_base_alone(excused).passing if excused else []
    if not trial.pass_alone_on_base(accused) or set(excused).intersection(today):
        trial.base = trial.sound(trial.run(OLD_ON_OLD, trial.change.base, None, Setting(attempt=2)))


def _not_installed(trial: Trial, why: str) -> str | None:
    """The package that could not be found, if the change adds it to a manifest."""
    missing = re.search(
        r"(?:No module named|Cannot find (?:module|package)|Failed to resolve import) ['\"](@?[\w/-]+)", why
    )
    added = trial.change.trees.added_lines(trial.change.base, trial.change.head)
    declared = " ".join(line for path, lines in added.items() if is_manifest(path) for line in lines.values())
    if "fixture '" in why and "' not found" in why:
        return next(iter(re.findall(r"pytest[-_][\w-]+", declared)), None)
    return (
        missing[1] if missing and missing[1].lower().replace("_", "-") in declared.lower().replace("_", "-") else None
    )


def _witness(trial: Trial, result: Result) -> str:
    test = result.test
    if test in trial.failing_only_among_others:
        return f"# {test} fails only among the others\n{trial.witness(None)}"
    if result.only_if_failing and not test.case:  # such as a hook, which cannot be asked for by name
        test = TestId(test.suite, test.file)
    # Outside CI, the runner would write the missing snapshot and pass.
    return ("export CI=true\n" if NO_SNAPSHOT in result.message else "") + trial.witness(test)


def innermost(tests: dict[TestId, str] | dict[TestId, Result]) -> list[TestId]:
    """Without the tests that fail only because a subtest of theirs does."""
    parents = {test._replace(name=test.name[:-1], case="") for test in tests if test.name}
    parents |= {test._replace(case=test.case.rpartition("[(")[0]) for test in tests if "[(" in test.case}
    return [test for test in tests if test not in parents]


def _new_failures(trial: Trial, run: Run) -> dict[TestId, str]:
    """Each failure that the base does not excuse, with how it differs if it is an old one. A pass needs no base."""
    failing = {}
    old_messages: dict[TestId, Counter[str]] = {}  # by family, for failures that can only be paired by message
    for test, result in run.failures.items():
        before = trial.base.failures.get(test)
        if test in run.exit_code_only or not trial.claim.tolerates_old_failures or is_named(trial, test):
            failing[test] = ""
        elif _may_have_shifted(trial, run, test):
            if test.family not in old_messages:
                twins = (trial.base.failures.get(twin) for twin in trial.base.families.get(test.family, ()))
                old_messages[test.family] = Counter(_gist(twin.message) for twin in twins if twin)
            old_messages[test.family][_gist(result.message)] -= 1
            failing |= {test: ""} if old_messages[test.family][_gist(result.message)] < 0 else {}
        elif not before:
            failing[test] = ""
        elif _fails_earlier(trial, before, result):
            failing[test] = " at an earlier point than it did before"
        elif _failed_for_being_in_a_copy(trial, run, before, result):
            failing[test] = ", and its baseline is no excuse, since there it failed for being in a copy"
    return failing


def _failed_for_being_in_a_copy(trial: Trial, run: Run, before: Result, now: Result) -> bool:
    """Whether the same code fails as the base did in a copy, and in another way in the checkout."""
    if run.in_copy or not trial.base.in_copy or _gist(before.message) == _gist(now.message):
        return False
    in_copy = trial.run("old failures, in a copy", run.tree, list(trial.base.failures), Setting(in_copy=True))
    return now.test in in_copy.failures and _gist(in_copy.failures[now.test].message) == _gist(before.message)


def _may_have_shifted(trial: Trial, run: Run, test: TestId) -> bool:
    """Tests of one name are told apart only by their order, which an edit can shift."""
    before, now = trial.base.families.get(test.family, []), run.families[test.family]
    has_twins = any("[#" in other.case for other in (*before, *now))
    return has_twins and (before != now or test.file in trial.versions.changes_since(trial.change.base))


def is_named(trial: Trial, test: TestId) -> bool:
    return any(means(name, test) for name in trial.claim.named)


def _gist(message: str) -> str:
    """Without the addresses, durations and temporary folders that differ between runs of one failure."""
    return re.sub(r"0x[0-9a-f]+|\d+\.\d+ ?m?s\b|\S*(?:/tmp|pytest-of-)\S*", "", message)


def _fails_earlier(trial: Trial, before: Result, now: Result) -> bool:
    line = _line_now(trial, before)
    if line and now.line and now.line != line:
        return now.line < line
    # On one line, an error comes before the assertion that it keeps from being made.
    was, is_now = (
        re.match(r"(?i)\W*(?:\w+: )?(?:assert|expect|failed\b)|.*Assertion", one.message) for one in (before, now)
    )
    return bool(was and not is_now and re.match(r"[\w.]*(?:Error|Exception)\b", now.message))


def _line_now(trial: Trial, before: Result) -> int:
    """Where the line of an old failure has moved to, or 0 if it is gone."""
    file = before.test.file
    if not before.line or file not in trial.versions.changes_since(trial.change.base):
        return before.line
    old, new = ((text or "").split("\n") for text in trial.versions.texts(trial.change.base, file))
    for start, moved_to, size in SequenceMatcher(None, old, new).get_matching_blocks():
        if start < before.line <= start + size:
            return before.line - start + moved_to
    return 0


def _did_not_load_before(trial: Trial, place: str) -> bool:
    """A file may fail to load after some of its tests have run, and those must still run."""
    if place not in trial.base.load_errors or not trial.claim.tolerates_old_failures:
        return False
    return all(test in trial.head.results for test in trial.base.results if test.lies_in(place))


def _some_test_in(run: Run, place: str) -> TestId | None:
    inside = next((test for test in run.results if test.file == place), None)
    return inside and TestId(inside.suite, place)


def _check_ended(head: Run) -> Iterator[Finding]:
    fix = "Mend what stops the runner."
    if unknown := [str(result.test) for result in head.tests if result.outcome == "unknown"]:
        message = (
            f"{counted(len(unknown), 'test')} did not run to the end, since the runner stopped: {some(unknown, 5)}."
        )
        yield Finding(code="test-unknown", level="unknown", message=message, fix=fix)
    elif head.unfinished:
        yield Finding(
            code="test-unknown", level="unknown", message=" ".join(dict.fromkeys(head.unfinished.values())), fix=fix
        )
