"""A build's own tests are frozen once they have been seen to fail. As they stood then, they must pass in the end."""

import re
from collections.abc import Iterable, Iterator

from isdlc.project.text import some
from isdlc.proof.edits import describe_edit
from isdlc.proof.expectations import fail_in_any_copy, settings_question, skipped, tests_that_ran
from isdlc.proof.failures import innermost
from isdlc.proof.model import Finding
from isdlc.proof.names import means, tests_named
from isdlc.proof.source import keeps_expectations
from isdlc.proof.successors import Successors
from isdlc.proof.trial import Trial
from isdlc.proof.weakening import Weakening
from isdlc.runners.results import EVERYTHING, Run, TestId

_REPLAY = "frozen tests on new code"
_WARNING = r"[\w.]*Warning\b"  # which the old settings turn into an error, and the new ones let pass
_MISSPELT = r"NameError|ReferenceError|\w+ is not defined"


def check_frozen(trial: Trial) -> Iterator[Finding]:
    versions, frozen, head = trial.versions, trial.frozen, trial.head
    successors = Successors(versions, frozen, head)
    held = [test for test in tests_that_ran(frozen) if _is_held(trial, test)]
    skips = [test for test in held if head.outcome(test) == "skipped"]
    lost = [test for test in held if head.outcome(test) is None and not successors.of(test)]
    yield from (skipped(trial, test) for test in skips)
    files = versions.files_to_replay(frozen.tree, frozen.load_errors.values())
    settings = versions.settings_changed(frozen.tree)
    settled: set[TestId] = set()
    if edited := [*files, *settings, *versions.inline_tests_changed(frozen.tree)]:
        tree = versions.with_tests_of(frozen.tree, [*files, *settings])
        replay = trial.run_like(_REPLAY, tree, head)
        if any(_is_held(trial, test) and test not in head.failures for test in replay.failures):
            replay = trial.run(_REPLAY, tree)  # it may have failed for want of the other tests
        replay = trial.sound(replay, "The tests, as they stood when they were seen red, do not run on the new code. ")
        yield from _check_replay(trial, replay, edited, settings, {*skips, *lost})
        weakening = Weakening(trial, frozen.tree, files, replay, lost)
        yield from weakening.check({test for test in replay.results if _is_held(trial, test) and test not in skips})
        settled = {test for test in lost if test.family in weakening.accounted_for | weakening.accused}
        settled -= replay.failures.keys()
    for test in lost:
        if test not in settled:
            yield _blocker(trial, "test-lost", test, f"{test} no longer runs.", "Bring it back.")


def _is_held(trial: Trial, test: TestId) -> bool:
    """Whether it is the build's own, or was given a new expectation. The base's other tests have their own rule."""
    before, then = trial.base.outcome(test), trial.frozen.outcome(test)
    if before is None or (before == "passed" and then == "failed"):
        return True
    is_declared = any(means(name, test) for name in {**trial.claim.declared, **trial.claim.declared_late})
    return bool(trial.frozen.load_error_over(test)) and not is_declared


def _check_replay(
    trial: Trial, replay: Run, edited: list[str], settings: list[str], lost: set[TestId]
) -> Iterator[Finding]:
    versions, frozen, head = trial.versions, trial.frozen, trial.head
    failing = {
        test: result.message
        for test, result in replay.failures.items()
        if _is_held(trial, test) and test not in head.failures and test not in lost and test not in trial.flaky
    }
    for test in fail_in_any_copy(trial, frozen.tree, failing):
        del failing[test]
    broken = {test: failing[test] for test in innermost(failing)}
    for place, why in replay.load_errors.items():
        if place not in head.load_errors and not _has_declared_test(trial, place):
            broken[TestId(0, "" if place == EVERYTHING else place)] = why
    for test, why in broken.items():
        own = [path for path in edited if path == test.file or not test.file or _is_same_package(path, test)]
        if (
            _is_slip(test, why, frozen, replay)
            and own
            and all(keeps_expectations(path, *versions.texts(frozen.tree, path)) for path in own)
        ):
            trial.note(f"Mended after phase 05 so as to run, with values and checks kept: {some(own)}.")
        elif settings and re.match(_WARNING, why) and not versions.was_edited(frozen.tree, test):
            yield settings_question(trial, test, why, settings)
        else:
            message = f"{str(test) or 'The suite'}, as it stood when it was seen red, fails on the new code: {why}"
            fix = f"Make the code pass it, and take back your own edit to {some(own or edited, 3)}."
            yield _blocker(trial, "test-weakened", test, message, fix)


def _is_same_package(path: str, test: TestId) -> bool:
    """One file that does not compile stops all of a Go package."""
    return not test.name and path.endswith(".go") and path.rpartition("/")[0] == test.file.rpartition("/")[0]


def _has_declared_test(trial: Trial, place: str) -> bool:
    """Such a test was meant to go or change with the code that it uses, and keeps its whole file from loading."""

    def inside(names: Iterable[str]) -> list[TestId]:
        return [test for name in names for test in tests_named(trial.base, name) if test.lies_in(place)]

    has_gone = any(
        test not in trial.head.results for test in inside({**trial.claim.declared, **trial.claim.declared_late})
    )
    return has_gone or (bool(inside(trial.claim.declared)) and place not in trial.frozen.load_errors)


def _is_slip(test: TestId, why: str, frozen: Run, replay: Run) -> bool:
    """It never got as far as its expectation, then or now: it does not load, or it misspells a name."""
    if test in replay.failures:
        return bool(re.match(_MISSPELT, why)) and (test in frozen.failures or bool(frozen.load_error_over(test)))
    return (test.file or EVERYTHING) in frozen.load_errors


def _blocker(trial: Trial, code: str, test: TestId, message: str, fix: str) -> Finding:
    versions, tree = trial.versions, trial.frozen.tree
    edited = [*versions.tests_changed(tree), *versions.settings_changed(tree)]
    return Finding(
        code=code,
        level="blocker",
        message=message,
        fix=fix,
        witness=trial.witness(test, edited, tree),
        subject=str(test) or "the suite",
        **describe_edit(trial, tree, test),
    )
