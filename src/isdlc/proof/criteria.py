"""The tests that a build names for its criteria: each is seen to fail on the old code, and to pass on the new."""

import re
from collections.abc import Iterator

from isdlc.project.text import some
from isdlc.proof.model import Finding, Seen
from isdlc.proof.names import as_test, file_of, leaf, tests_named
from isdlc.proof.source import Definition, find_test
from isdlc.proof.trial import NEW_ON_OLD, Trial
from isdlc.runners.results import NO_SNAPSHOT, Run, TestId

_RED = ("failed", "unloaded")


def check_red(trial: Trial) -> Iterator[Finding]:
    claim = trial.claim
    faults = [fault for name in claim.named if (fault := _check_runs(trial, name))]
    yield from faults
    for place, why in trial.frozen.load_errors.items():
        if (
            re.match(r"(Syntax|Indentation|Tab)Error", why)
            and place.endswith(".py")
            and place not in trial.base.load_errors
        ):
            yield _blocker("test-broken", f"{place} does not parse: {why}", "That is not a red test. Mend it.")
    if faults:
        return
    red = {name for name in claim.named if _state_on_old_code(trial, name) in _RED}
    if not red:
        fix = "Write tests that fail until the criteria are met. A pure refactor has nothing to turn red."
        yield _blocker("no-red", "There was no red: the named tests pass without the change.", fix, "every criterion")
        return
    for criterion, named in claim.criteria.items():
        if not red.intersection(named) and criterion not in claim.already_true:
            message = f"{criterion}: its test passes without the change ({named[0]})."
            yield _blocker("no-red", message, "Make it assert the new behaviour.", criterion)


def check_green(trial: Trial, told: list[Finding]) -> Iterator[Finding]:
    """Named tests that fail have been found with the other failures, and `told` are the findings so far."""
    accused = {finding.subject for finding in told}
    for criterion, named in trial.claim.criteria.items():
        for name in named:
            state = _state(trial, trial.head, name)
            if state in ("missing", "skipped", "unloaded") and not accused & set(
                map(str, tests_named(trial.frozen, name))
            ):
                message = f"{criterion} names {name}, which {'is skipped' if state == 'skipped' else 'did not run'}."
                yield _blocker("criterion-untested", message, "Make it run, or correct its name.")


def seen(trial: Trial, name: str, *, has_code: bool) -> Seen:
    before = _state_on_old_code(trial, name)
    green = has_code and _state(trial, trial.head, name) == "passed"
    by_exit_code = not tests_named(trial.head if has_code else trial.frozen, name)
    return Seen(before in _RED, green, by_exit_code, before == "failed")


def _check_runs(trial: Trial, name: str) -> Finding | None:
    run = _run_on_old_code(trial, name)
    state = _state(trial, run, name)
    owners = ", ".join(criterion for criterion, named in trial.claim.criteria.items() if name in named)
    if state in ("missing", "skipped", "unknown"):
        fault = {"missing": "the runner does not find", "skipped": "is skipped", "unknown": "the runner never reached"}
        new = [str(test) for test in run.results if test not in trial.base.results]
        fix = "Name it as the runner does, and let it run." + (f" The new tests are: {some(new, 6)}." if new else "")
        return _blocker("criterion-untested", f"{owners} names {name}, which {fault[state]}.", fix)
    found = _definition(trial, run, name) if state == "unloaded" else None
    if found and not found[1].uses_something:  # behind an import error, even an empty test looks red
        message = f"{owners} names {name}, which exercises nothing, so there is no red."
        return _blocker("no-red", message, "Have it call the code and assert the criterion's outcome.")
    if any(NO_SNAPSHOT in run.results[test].message for test in tests_named(run, name)):
        message = f"{owners} names {name}, which fails only because its snapshot does not exist, so there is no red."
        return _blocker("no-red", message, "Write the expected value yourself, in the test or in its snapshot.")
    return None


def _run_on_old_code(trial: Trial, name: str) -> Run:
    """The run that speaks for a test: the frozen one, unless the test came later."""
    if _state(trial, trial.frozen, name) != "missing":
        return trial.frozen
    tree = trial.versions.tests_on_old_code
    return trial.sound(
        trial.run_like(NEW_ON_OLD, tree, trial.base) if trial.frozen.asked else trial.run(NEW_ON_OLD, tree)
    )


def _state_on_old_code(trial: Trial, name: str) -> str:
    return _state(trial, _run_on_old_code(trial, name), name)


def _state(trial: Trial, run: Run, name: str) -> str:
    """failed, unloaded, passed, skipped, unknown or missing. Where the runner cannot say, it must be in the source."""
    outcomes = {run.results[test].outcome for test in tests_named(run, name)}
    if not outcomes and (run.load_errors or run.exit_code_only) and (found := _definition(trial, run, name)):
        if run.load_error_over(TestId(0, found[0], ("",))):
            return "unloaded"
        # A command that failed before the build would fail whatever the test said.
        telling = [
            test
            for test in run.exit_code_only
            if run.tree == trial.change.head != trial.frozen.tree or trial.base.outcome(test) == "passed"
        ]
        outcomes = {run.results[test].outcome for test in telling}
    return next((outcome for outcome in ("failed", "unknown", "passed", "skipped") if outcome in outcomes), "missing")


def _definition(trial: Trial, run: Run, name: str) -> tuple[str, Definition] | None:
    trees = trial.change.trees
    stated = trees.read(run.tree, file_of(name)) is not None
    for path in [file_of(name)] if stated else trees.changes(trial.change.base, run.tree):
        text = trees.read(run.tree, path)
        if found := find_test(path, text, () if path == name else as_test(name).name[-1:]):
            return path, found
        if re.search(rf"(?<!\w){re.escape(leaf(name))}(?!\w)", text or ""):  # in a form that no grammar here knows
            return path, Definition(1, "", (), True)
    return None


def _blocker(code: str, message: str, fix: str, subject: str = "") -> Finding:
    return Finding(code=code, level="blocker", message=message, fix=fix, subject=subject)
