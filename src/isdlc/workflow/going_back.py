"""`redo` and `rollback`. Artifacts and code stay on disk; only the build's place changes."""

from msgspec.structs import replace

from isdlc.backlog.store import changing
from isdlc.gates.tree import Trees
from isdlc.phases.answer import Answer
from isdlc.phases.definition import Phase
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.workflow import transitions
from isdlc.workflow.advance import run_automatic
from isdlc.workflow.answers import answer_for
from isdlc.workflow.build import Build
from isdlc.workflow.state import building, require_build, save_state


def rollback(project: Project, name: str | None, guidance: str, by_person: bool) -> Answer:
    """With no name, the phase that is in hand or awaits approval."""
    with building(project) as state:
        build = require_build(state)
        if build.waiting and not build.awaiting and not by_person:
            return answer_for(project, build, "")
        reached = build.phases[: build.position + 1]
        wanted = name or build.awaiting or build.phase.id
        target = next((phase for phase in reached if wanted.zfill(2) in (phase.id, phase.id.partition("-")[0])), None)
        if not target:
            fix = f"Name one of: {', '.join(phase.id for phase in reached)}."
            raise Refusal("ERR-BUILD-012", f'"{wanted}" is not a phase that this build has reached.', fix)
        state.active_workflow = build = replace(go_back(project, build, target, by_person), guidance=guidance.strip())
        save_state(project, state)
        build = run_automatic(project, state, []) if target.needs_no_worker else build
    return answer_for(project, build, f"Back at {build.phase.id}. Its earlier work is still on disk.", brief=True)


def go_back(project: Project, build: Build, target: Phase, by_person: bool) -> Build:
    """Frozen tests thaw only for a person, or going back would be a way to change them to fit the code."""
    marks, again = build.checkpoints, build.phases[build.phases.index(target) :]
    if analysis := [phase.id for phase in again if phase.analysis]:
        with changing(project, build.item) as meta:
            meta.reopen(*analysis)
    if any(phase.writes == "code" for phase in build.phases[: build.position + 1]):
        marks = replace(marks, start=Trees(project.root).snapshot(marks.left_alone))
    history = build.history
    if by_person and marks.red and any("red" in phase.checks for phase in again):
        marks, history = (
            replace(marks, red=None),
            [*history, f"A person went back to {target.id}, so the tests were frozen anew."],
        )
    return replace(transitions.rewound(build, target), checkpoints=marks, history=history)
