"""`advance` and `gate-check`."""

from contextlib import suppress

from msgspec.structs import replace

from isdlc.gates.blocker import REVIEW_STALE
from isdlc.phases import machine
from isdlc.phases.answer import Answer
from isdlc.project.config import load_config
from isdlc.project.errors import Refusal
from isdlc.project.layout import CONFIG, Project
from isdlc.workflow.answers import answer_for
from isdlc.workflow.build import Build
from isdlc.workflow.gate import ready_for_gate, run_gate
from isdlc.workflow.progress import BuildProgress, remember_left_out
from isdlc.workflow.state import building, holding_checkout, load_state, require_build


def gate_check(project: Project, rerun: bool = False) -> Answer:
    build = require_build(load_state(project))
    with holding_checkout(project):
        verdict = run_gate(project, ready_for_gate(project, build), rerun)
    outcome = "would not pass" if verdict.blockers else "would pass"
    build = replace(build, blockers=verdict.blockers)
    if verdict.selection:
        build = remember_left_out(build, verdict.selection)
    notes = [*verdict.subject.attention, *_frozen_settings(project, build)]
    answer = answer_for(project, build, f"The gate of {build.phase.id} {outcome}.", notes=notes)
    return answer if verdict.blockers or build.waiting else replace(answer, next="run `isdlc advance`")


def advance(project: Project, rerun: bool = False) -> Answer:
    with building(project) as state:
        before = require_build(state)
        if before.waiting:
            return answer_for(project, before, "")
        progress = BuildProgress(project, state, rerun=rerun)
        through = machine.advance(progress)
        if through and before.at_last_phase:
            if finished := progress.commit():
                return finished
            through = False
        build, notes = progress.build, progress.notes
    summary = _how_far(before, build) if through else _why_held(before, build)
    moved = (build.phase, build.step, build.round) != (before.phase, before.step, before.round)
    has_new_brief = moved or any(blocker.code == REVIEW_STALE for blocker in build.blockers)
    return answer_for(project, build, summary, brief=has_new_brief, notes=[*notes, *_frozen_settings(project, build)])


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
