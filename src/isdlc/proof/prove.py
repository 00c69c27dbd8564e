"""The one entry. `check`, a build's gates, `verify` and `merge` all come through here."""

from isdlc.project.text import counted
from isdlc.proof import criteria
from isdlc.proof.alone import run_new_tests
from isdlc.proof.expectations import Expectations, check_losses, new_or_edited, no_longer_running
from isdlc.proof.failures import check_failures
from isdlc.proof.first import check_red_among_the_others, early_failures
from isdlc.proof.frozen import check_frozen
from isdlc.proof.hints import find_hints, hint_no_new_behaviour
from isdlc.proof.model import Change, Claim, Executor, Finding, Order, Policy, Proof, Seen
from isdlc.proof.strength import check_strength
from isdlc.proof.trial import NEW_ON_NEW, NEW_ON_OLD, OLD_ON_OLD, Trial, Unjudgeable
from isdlc.proof.truth import check_copies
from isdlc.runners.results import Run, TestId


def prove(change: Change, claim: Claim, policy: Policy, executor: Executor) -> Proof:
    trial = Trial(change, claim, policy, executor)
    findings: list[Finding] = []
    named: dict[str, Seen] = {}
    gone: dict[str, list[str]] = {}
    red = None
    try:
        if claim.kind == "any":
            executor.run_together([Order(NEW_ON_NEW, change.head), Order(OLD_ON_OLD, change.base)])
        findings = early_failures(trial)
        for step in () if (ends_early := bool(findings)) else _STEPS[claim.kind]:
            findings += step(trial, findings)
        named = {name: criteria.seen(trial, name, has_code=claim.kind == "build") for name in claim.named}
        red = trial.red if change.frozen else None
        if claim.kind == "build" and not ends_early:
            gone = {name: no_longer_running(trial, name) for name in {**claim.declared, **claim.declared_late}}
        if not ends_early and _rests_on_copies(trial, findings) and (untrue := check_copies(trial)):
            findings, trial.new_behaviour, trial.strength = [untrue], [], None
    except Unjudgeable as unjudgeable:
        findings.append(unjudgeable.finding)
    if claim.kind in ("any", "build"):
        findings += find_hints(trial)
    return Proof(
        findings=[finding for finding in findings if not finding.answer],
        answered=[finding for finding in findings if finding.answer],
        runs=trial.runs,
        notes=trial.notes,
        new_behaviour=trial.new_behaviour,
        named=named,
        strength=trial.strength,
        tolerated=trial.tolerated,
        gone=gone,
        red=red,
        failing=trial.failing,
    )


def _red(trial: Trial, _so_far: list[Finding]) -> list[Finding]:
    """A build's named tests fail on the old code, and it has lost none of the old ones in writing them."""
    findings = list(criteria.check_red(trial))
    return findings if trial.change.frozen else [*findings, *check_losses(trial, trial.frozen)]


def _failures(trial: Trial, _so_far: list[Finding]) -> list[Finding]:
    return list(check_failures(trial))


def _edits(trial: Trial, so_far: list[Finding]) -> list[Finding]:
    """What was done to the tests. Of two findings on one test, the frozen version's stands."""
    if so_far and trial.claim.kind == "build":
        return []  # its worker must mend the failures first, and is spared the runs that would follow
    findings = [*check_red_among_the_others(trial), *check_frozen(trial)] if trial.change.frozen else []
    accused = {finding.subject for finding in findings if finding.subject}
    findings += [finding for finding in Expectations(trial).check() if finding.subject not in accused]
    return [*findings, *criteria.check_green(trial, findings)]


def _strength(trial: Trial, so_far: list[Finding]) -> list[Finding]:
    return [] if _has_blocker(so_far) else list(check_strength(trial))


def _new_behaviour(trial: Trial, so_far: list[Finding]) -> list[Finding]:
    trial.new_behaviour = _telling_tests(trial)
    is_uneventful = not trial.new_behaviour and all(finding.level == "hint" for finding in so_far)
    return list(hint_no_new_behaviour(trial)) if is_uneventful else []


def _something_was_seen(trial: Trial, so_far: list[Finding]) -> list[Finding]:
    unseen = _check_what_was_seen(trial)
    if unseen and not _has_blocker(so_far):
        raise Unjudgeable(unseen)
    return []


# For each kind of claim, its rules in order. Each is given what those before it have found.
_STEPS = {
    "any": (_failures, _edits, _something_was_seen, _new_behaviour, _strength),
    "tests": (_red,),
    "build": (_failures, _edits, _something_was_seen, _strength),
    "merge": (_failures, _something_was_seen),
}


def _has_blocker(findings: list[Finding]) -> bool:
    return any(finding.level == "blocker" for finding in findings)


def _telling_tests(trial: Trial) -> list[TestId]:
    """The tests that pass on the new code, and fail on the old."""
    versions = trial.versions
    if not versions.code_changed(versions.base) or versions.tests_on_base == trial.change.head:
        return []
    candidates = new_or_edited(trial)
    mended = [test for test in trial.base.failures if trial.head.outcome(test) == "passed" and test not in candidates]
    found = [] if versions.tests_changed(versions.base) and not versions.source_changed else mended

    def is_unloaded(old: Run, test: TestId) -> bool:
        """An old test may fail to load only for what else is now in its file."""
        return bool(old.load_error_over(test)) and test not in trial.base.results

    if candidates:
        old = run_new_tests(trial, NEW_ON_OLD, versions.tests_on_base, candidates)
        found += [test for test in candidates if test in old.failures or is_unloaded(old, test)]
    return found


def _check_what_was_seen(trial: Trial) -> Finding | None:
    """A suite that shows only an exit code, or no test at all, is not a passing suite."""
    head = trial.head
    for command in head.exit_code_only:
        trial.note(
            f"{command} writes no report, so only its exit code was seen. "
            "It is not proven that the named tests ran, or that none was lost or skipped."
        )
    if trial.claim.kind != "any":  # a build's named tests have been seen red and green by then, and its report says how
        return None
    told_apart = [result for result in head.tests if result.test not in head.exit_code_only]
    unloaded = len(head.load_errors)
    fix = "Give a test command with a runner's placeholder, by --command or as tests.command in .isdlc/config.toml."
    if head.exit_code_only and not told_apart:
        message = "The test command shows only an exit code, so no test could be told from another."
    elif not any(result.outcome == "passed" for result in told_apart):
        message = "No test passed." if told_apart or unloaded else "No test was found."
    elif unloaded > len({result.test.file for result in told_apart}):
        message = f"Most test files do not load: {counted(unloaded, 'file')}."
    else:
        return None
    if unloaded:
        place, why = next(iter(head.load_errors.items()))
        message, fix = f"{message} {place} gives: {why}", "Install what the tests need."
    return Finding(code="nothing-seen", level="unknown", message=message, fix=fix)


def _rests_on_copies(trial: Trial, findings: list[Finding]) -> bool:
    """Whether any run in a copy was of other code than the checkout holds. A replay is of the same code."""
    if trial.claim.kind == "tests":
        return False  # a copy that ran the checkout's code would show no red, and the proof of the whole work follows
    if any(finding.code in ("test-hollow", "fault-missed") for finding in findings):
        return True  # in a copy that runs other code, every planted fault is missed
    # A baseline that ran other code could excuse a failure, and can do no other harm.
    old_code = {trial.change.base if trial.tolerated else None, trial.change.frozen}
    return trial.claim.kind != "build" or any(run.in_copy and run.tree in old_code for _, run in trial.runs)
