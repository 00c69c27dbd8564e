"""How a build moves. Each function takes a build and returns the next."""

import re
from zlib import crc32

from msgspec.structs import replace

from isdlc.gates.blocker import FAULT_MISSED, REJECTED, Blocker
from isdlc.gates.record import Waiver
from isdlc.phases.definition import Phase
from isdlc.workflow.build import Approval, Build, Strikes


def passed(build: Build, phase: Phase, when: str) -> Build:
    strikes = Strikes(rejections=build.strikes.rejections)
    guidance = build.guidance if phase.needs_no_worker else ""  # kept until someone has read it
    return replace(
        build, passed=build.passed | {phase.id: when}, blockers=[], strikes=strikes, step="", round=0, guidance=guidance
    )


def refused(build: Build, blockers: list[Blocker], failed: Phase) -> Build:
    """`failed` is the earliest phase whose checks no longer hold."""
    rejected = any(blocker.code == REJECTED for blocker in blockers)
    build = replace(build, blockers=blockers)
    if build.phase.back_to and (rejected or failed.writes != "documents"):
        order = [phase.id for phase in build.phases]
        target = max(order.index(build.phase.back_to), 0 if rejected else order.index(failed.id))
        build = replace(rewound(build, build.phases[target]), blockers=blockers)
    if any(blocker.code == FAULT_MISSED for blocker in blockers):
        build = replace(build, checkpoints=replace(build.checkpoints, told_of_survivors=True))
    if rejected:
        build = replace(build, strikes=replace(build.strikes, rejections=build.strikes.rejections + 1))
    elif build.is_red:
        build = replace(build, strikes=_after_red_run(build.strikes, blockers))
    return replace(build, waiting=_why_wait(build))


def rewound(build: Build, target: Phase) -> Build:
    """Back at a phase, with the approvals of it and of those after it void."""
    again = [phase.id for phase in build.phases[build.phases.index(target) :]]
    return replace(
        build,
        passed={name: when for name, when in build.passed.items() if name not in again},
        reused=[name for name in build.reused if name not in again],
        approvals=[approval for approval in build.approvals if approval.phase not in again],
        blockers=[],
        step="",
        round=0,
        waiting="",
        awaiting="",
    )


def paused(build: Build, phase: Phase, summary: list[str]) -> Build:
    why = "passed its gate" if phase == build.phase else "was edited after it was approved"
    return replace(build, waiting=f"{phase.id} {why}.", awaiting=phase.id, summary=summary, blockers=[])


def approved(build: Build, approval: Approval) -> Build:
    strikes = build.strikes if build.awaiting else Strikes()
    return replace(build, waiting="", awaiting="", strikes=strikes, approvals=[*build.approvals, approval])


def waived(build: Build, waivers: list[Waiver]) -> Build:
    lifted = {(waiver.code, waiver.subject) for waiver in waivers}
    return replace(
        build,
        checkpoints=replace(build.checkpoints, waivers=[*build.checkpoints.waivers, *waivers]),
        blockers=[blocker for blocker in build.blockers if (blocker.code, blocker.waivable) not in lifted],
    )


def _after_red_run(strikes: Strikes, blockers: list[Blocker]) -> Strikes:
    # Addresses, durations and temporary paths differ between runs of one failure; asserted values do not.
    stable = re.sub(r"0x[0-9a-f]+|\d+\.\d+s|\S*(?:/tmp/|pytest-of-)\S*", "", "".join(b.message for b in blockers))
    failure = f"{crc32(stable.encode('utf-8', 'replace')):x}"
    same = strikes.same_failures + 1 if failure == strikes.last_failure else 1
    return replace(strikes, red_runs=strikes.red_runs + 1, same_failures=same, last_failure=failure)


def _why_wait(build: Build) -> str:
    strikes, limits = build.strikes, build.settings.limits
    if strikes.same_failures >= limits.same_failures:
        return f"The tests failed in the same way {strikes.same_failures} times."
    if strikes.red_runs >= limits.red_runs:
        return f"The tests were red {strikes.red_runs} times."
    if strikes.rejections >= limits.review_rounds:
        return f"The review asked for changes {strikes.rejections} times."
    return ""
