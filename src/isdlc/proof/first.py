"""A build's own tests run before the whole suite, so that a try which fails them has its answer at once."""

from msgspec.structs import replace

from isdlc.proof import criteria
from isdlc.proof.failures import check_failures, is_named
from isdlc.proof.model import Finding, Order
from isdlc.proof.names import tests_named
from isdlc.proof.narrowing import Selection
from isdlc.proof.strength import likely_orders
from isdlc.proof.trial import NEW_ON_NEW, NEW_ON_OLD, Trial
from isdlc.runners.results import Run
from isdlc.runners.table import can_select

_FIRST = "the build's own tests"
_ONLY_A_FEW = "Only the new, named and last failed tests ran. If one passes only among the others, add --rerun."


def early_failures(trial: Trial) -> list[Finding]:
    """If there are any, the whole suite does not run, and the trial's head is the run of these few.

    If there are none, these tests are enough to plant faults for, and that is done while the whole suite runs.
    """
    failed_last = trial.claim.failed_last
    if failed_last is None or trial.executor.has_run(trial.change.head) or not (run := _run_first(trial)):
        return []
    own = [test for test in run.failures if is_named(trial, test)]
    unloaded = [place for place in run.load_errors if place not in trial.base.load_errors]
    old = [test for test in run.failures if test.family in failed_last and trial.base.outcome(test) == "passed"]
    trial.head = run
    if own or unloaded or (old and trial.pass_alone_on_base(old)):
        if blockers := [finding for finding in check_failures(trial) if finding.level == "blocker"]:
            return [replace(finding, fix=f"{finding.fix} {_ONLY_A_FEW}") for finding in blockers]
    else:
        trial.executor.run_together([Order(NEW_ON_NEW, trial.change.head), *likely_orders(trial)])
    del trial.head
    return []


def check_red_among_the_others(trial: Trial) -> list[Finding]:
    """A test that fails alone on the new code too showed nothing by failing alone on the old."""
    if not (trial.change.frozen and trial.frozen.asked and (run := _run_first(trial))):
        return []
    if not any(is_named(trial, test) for test in run.failures):
        return []
    trial.frozen = trial.sound(trial.run(NEW_ON_OLD, trial.change.frozen))
    return list(criteria.check_red(trial))


def _run_first(trial: Trial) -> Run | None:
    wanted = set(trial.claim.failed_last or ())
    selection = Selection([], (), frozenset())
    if trial.change.frozen:
        wanted |= {test.family for name in trial.claim.named for test in tests_named(trial.frozen, name)}
        selection = trial.selection(trial.base, trial.change.frozen) or selection
    selection = selection._replace(leaving_out=tuple(test for test in selection.leaving_out if test not in wanted))
    asked = [*selection.files, *(test for test in wanted if test.file not in selection.changed)]
    if not asked or not can_select(trial.policy.suites, asked):
        return None
    run = trial.run(_FIRST, trial.change.head, asked, selection.setting)
    return None if run.fault else run
