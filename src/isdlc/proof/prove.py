"""The one entry. `check`, a build's gates, `verify` and `merge` all come through here."""

from isdlc.project.text import counted
from isdlc.proof import criteria
from isdlc.proof.expectations import Expectations, check_losses, new_or_edited, no_longer_running
from isdlc.proof.failures import check_failures
from isdlc.proof.frozen import check_frozen
from isdlc.proof.hints import find_hints, hint_no_new_behaviour
from isdlc.proof.model import Change, Claim, Executor, Finding, Policy, Proof, Seen
from isdlc.proof.strength import check_strength
from isdlc.proof.trial import NEW_ON_OLD, Trial, Unjudgeable
from isdlc.proof.truth import check_copies
from isdlc.runners.results import Run, TestId


def prove(change: Change, claim: Claim, policy: Policy, executor: Executor) -> Proof:
    trial = Trial(change, claim, policy, executor)
    findings: list[Finding] = []
    new_behaviour: list[TestId] = []
    named: dict[str, Seen] = {}
    gone: dict[str, list[str]] = {}
    try:
        if claim.kind == "tests":
            findings += criteria.check_red(trial)
            findings += [] if change.frozen else check_losses(trial, trial.frozen)
        else:
            findings += check_failures(trial)
            # A build's worker must mend the failures first, and is spared the runs that would follow.
            if claim.kind == "any" or (claim.kind == "build" and not findings):
                findings += _check_tests(trial)
            if claim.kind == "any":
                new_behaviour = _new_behaviour(trial)
            if claim.kind != "merge" and not any(finding.level == "blocker" for finding in findings):
                findings += check_strength(trial)
            if claim.kind == "any" and not new_behaviour and not any(one.level != "hint" for one in findings):
                findings += hint_no_new_behaviour(trial)
            unseen = _check_what_was_seen(trial)
            if unseen and not any(finding.level == "blocker" for finding in findings):
                raise Unjudgeable(unseen)
        named = {name: criteria.seen(trial, name, has_code=claim.kind == "build") for name in claim.named}
        if claim.kind == "build":
            gone = {name: no_longer_running(trial, name) for name in {**claim.declared, **claim.declared_late}}
        if _rests_on_copies(trial, findings) and (untrue := check_copies(trial)):
            findings, new_behaviour, trial.strength = [untrue], [], None
    except Unjudgeable as unjudgeable:
        findings.append(unjudgeable.finding)
    if claim.kind in ("any", "build"):
        findings += find_hints(trial)
    open_findings = [finding for finding in findings if not finding.answer]
    answered = [finding for finding in findings if finding.answer]
    return Proof(
        open_findings, answered, trial.runs, trial.notes, new_behaviour, named, trial.strength, trial.tolerated, gone
    )


def _check_tests(trial: Trial) -> list[Finding]:
    """What was done to the tests. Of two findings on one test, the frozen version's stands."""
    findings = list(check_frozen(trial)) if trial.change.frozen else []
    accused = {finding.subject for finding in findings if finding.subject}
    findings += [finding for finding in Expectations(trial).check() if finding.subject not in accused]
    return [*findings, *criteria.check_green(trial, findings)]


def _new_behaviour(trial: Trial) -> list[TestId]:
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
        old = trial.run(NEW_ON_OLD, versions.tests_on_base, candidates)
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
    old_code = {trial.change.base, trial.change.frozen}
    return trial.claim.kind != "build" or any(run.in_copy and run.tree in old_code for _, run in trial.runs)
