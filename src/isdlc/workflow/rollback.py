"""`redo` and `rollback`. Artifacts and code stay on disk; only the build's place changes."""

from msgspec.structs import replace

from isdlc.backlog.store import changing
from isdlc.phases import machine
from isdlc.phases.answer import Answer
from isdlc.phases.definition import Phase
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.project.numbering import is_among
from isdlc.project.trees import Trees
from isdlc.proof.model import Policy
from isdlc.proof.versions import Versions
from isdlc.workflow import transitions
from isdlc.workflow.answers import answer_for
from isdlc.workflow.branches.own import keep_trees
from isdlc.workflow.build import Build
from isdlc.workflow.gate import tree_of_work
from isdlc.workflow.progress import BuildProgress
from isdlc.workflow.state import building, require_build, save_state


def rollback(project: Project, name: str | None, guidance: str, by_person: bool) -> Answer:
    """With no name, the phase that is in hand or awaits approval."""
    with building(project) as state:
        build = require_build(state)
        if build.waiting and not build.awaiting and not by_person:
            return answer_for(project, build, "")
        reached = build.phases[: build.position + 1]
        wanted = name or build.awaiting or build.phase.id
        target = next((phase for phase in reached if is_among(phase.id, [wanted.zfill(2)])), None)
        if not target:
            fix = f"Name one of: {', '.join(phase.id for phase in reached)}."
            raise Refusal("ERR-BUILD-012", f'"{wanted}" is not a phase that this build has reached.', fix)
        state.active_workflow = build = replace(go_back(project, build, target, by_person), guidance=guidance.strip())
        keep_trees(project, build)
        save_state(project, state)
        if target.needs_no_worker:
            machine.pass_automatic(BuildProgress(project, state))
            build = require_build(state)
    frozen = build.checkpoints.red and any("red" in phase.checks for phase in build.phases[build.position :])
    notes = ["The tests stay frozen. To change one, a person repeats this at a terminal, or waives it later."]
    summary = f"Back at {build.phase.id}. Its earlier work is still on disk."
    return answer_for(project, build, summary, brief=True, notes=notes if frozen else [])


def go_back(project: Project, build: Build, target: Phase, by_person: bool) -> Build:
    """Once there is code to fit them to, frozen tests thaw only for a person."""
    marks, again = build.checkpoints, build.phases[build.phases.index(target) :]
    if analysis := [phase.id for phase in again if phase.analysis]:
        with changing(project, build.item) as meta:
            meta.reopen(*analysis)
    versions = Versions(Trees(project.root), Policy.of(build.settings), marks.base, tree_of_work(project, build))
    if any(phase.writes == "code" for phase in build.phases[: build.position + 1]):
        marks = replace(marks, start=versions.head)
    history = build.history
    if marks.red and any("red" in p.checks for p in again) and (by_person or not versions.code_changed(marks.base)):
        marks, history = (
            replace(marks, red=None),
            [
                *history,
                f"{'A person' if by_person else 'The worker'} went back to {target.id}; the tests were frozen anew.",
            ],
        )
    return replace(transitions.rewound(build, target), checkpoints=marks, history=history)
