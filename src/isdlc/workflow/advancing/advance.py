"""`advance` and `gate-check`. The gate itself is imported only when its last verdict does not stand."""

from msgspec.structs import replace

from isdlc.phases.answer import Answer
from isdlc.project.layout import Project
from isdlc.workflow import transitions
from isdlc.workflow.advancing.last_verdict import LastVerdict
from isdlc.workflow.answers import answer_for
from isdlc.workflow.build import Build
from isdlc.workflow.state import building, holding_checkout, load_state, require_build, save_state


def gate_check(project: Project, rerun: bool = False) -> Answer:
    build = require_build(load_state(project))
    with holding_checkout(project):
        last = LastVerdict(project, build)
        found = None if rerun else last.recall()
        if not found:
            from isdlc.workflow.advancing.gate import run_gate

            found = run_gate(project, build, rerun, last).finding
    outcome = "would not pass" if found.blockers else "would pass"
    answer = answer_for(project, replace(build, blockers=found.blockers), f"The gate of {build.phase.id} {outcome}.")
    passing = not (found.blockers or build.waiting)
    return replace(answer, notes=found.attention, next="run `isdlc advance`" if passing else answer.next)


def advance(project: Project, rerun: bool = False) -> Answer:
    with building(project) as state:
        before = require_build(state)
        if before.waiting:
            return answer_for(project, before, "")
        last = LastVerdict(project, before)
        found = None if rerun else last.recall()
        notes: list[str] = []
        if found and found.blockers:
            failed = next(phase for phase in before.phases if phase.id == found.failed)
            state.active_workflow = build = transitions.refused(before, found.blockers, failed)
            if build != before:
                save_state(project, state)
            summary = _why_held(before, build)
        else:
            from isdlc.workflow.advancing.moving import move_on, run_automatic

            through = move_on(project, state, rerun, last, notes)
            if isinstance(through, Answer):
                return through
            summary = f"{before.phase.id} passed." if through else _why_held(before, require_build(state))
            build = run_automatic(project, state, notes) if through else require_build(state)
    moved = (build.phase, build.step, build.round) != (before.phase, before.step, before.round)
    return answer_for(project, build, summary, brief=moved, notes=notes)


def _why_held(before: Build, after: Build) -> str:
    if after.blockers:
        back = f" Back to {after.phase.id}." if after.phase != before.phase else ""
        return f"The gate of {before.phase.id} did not pass.{back}"
    return "" if after.waiting else f"{before.phase.id} goes to the {after.step}, in round {after.round}."
