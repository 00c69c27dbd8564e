"""`advance` and `gate-check`. The gate itself is imported only when its last verdict does not stand."""

from contextlib import suppress

from msgspec.structs import replace

from isdlc.phases.answer import Answer
from isdlc.project.config import load_config
from isdlc.project.errors import Refusal
from isdlc.project.layout import CONFIG, Project
from isdlc.project.uncommitted import Enquiry
from isdlc.workflow import transitions
from isdlc.workflow.advancing.last_verdict import LastVerdict
from isdlc.workflow.answers import answer_for
from isdlc.workflow.build import Build
from isdlc.workflow.state import building, holding_checkout, load_state, require_build, save_state


def gate_check(project: Project, rerun: bool = False, enquiry: Enquiry | None = None) -> Answer:
    build = require_build(load_state(project))
    with holding_checkout(project):
        last = LastVerdict(project, build, enquiry)
        found = None if rerun else last.recall()
        if not found:
            from isdlc.workflow.advancing.gate import ready_for_gate, run_gate

            found = run_gate(project, ready_for_gate(project, build), rerun).finding
            last.keep(found)
    outcome = "would not pass" if found.blockers else "would pass"
    build = replace(build, blockers=found.blockers)
    answer = answer_for(project, build, f"The gate of {build.phase.id} {outcome}.")
    passing = not (found.blockers or build.waiting)
    return replace(
        answer,
        notes=[*found.attention, *_frozen_settings(project, build)],
        next="run `isdlc advance`" if passing else answer.next,
    )


def advance(project: Project, rerun: bool = False, enquiry: Enquiry | None = None) -> Answer:
    with building(project) as state:
        before = require_build(state)
        if before.waiting:
            return answer_for(project, before, "")
        last = LastVerdict(project, before, enquiry)
        found = None if rerun else last.recall()
        notes: list[str] = []
        if found and found.blockers:
            failed = next(phase for phase in before.phases if phase.id == found.failed)
            state.active_workflow = build = transitions.refused(before, found.blockers, failed)
            if build != before:
                save_state(project, state)
            summary = _why_held(before, build)
        else:
            from isdlc.workflow.advancing.moving import move_on

            through = move_on(project, state, rerun, last, notes)
            if isinstance(through, Answer):
                return through
            build = require_build(state)
            summary = _how_far(before, build) if through else _why_held(before, build)
    moved = (build.phase, build.step, build.round) != (before.phase, before.step, before.round)
    return answer_for(project, build, summary, brief=moved, notes=[*notes, *_frozen_settings(project, build)])


def _frozen_settings(project: Project, build: Build) -> list[str]:
    """For someone who has edited the config to get past a refusal, and would wonder why nothing changed."""
    with suppress(OSError, Refusal):
        is_newer = (project.root / CONFIG).stat().st_mtime > build.checkpoints.started_at
        if build.blockers and is_newer and load_config(project) != build.settings:
            return [f"The edits to {CONFIG} count only once a person runs `isdlc cancel` and builds the item again."]
    return []


def _how_far(before: Build, after: Build) -> str:
    if after.blockers:
        return f"{before.phase.id} passed. The gate of {after.phase.id} was tried at once, and did not."
    return f"{before.phase.id} passed."


def _why_held(before: Build, after: Build) -> str:
    if after.blockers:
        back = f" Back to {after.phase.id}." if after.phase != before.phase else ""
        return f"The gate of {before.phase.id} did not pass.{back}"
    return "" if after.waiting else f"{before.phase.id} goes to the {after.step}, in round {after.round}."
