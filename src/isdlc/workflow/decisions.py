"""What a person decides about a build: approve and waive."""

from isdlc.gates.record import Waiver
from isdlc.phases.answer import Answer
from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.project.text import now, one_line, some
from isdlc.workflow import transitions
from isdlc.workflow.advance import advance
from isdlc.workflow.answers import answer_for
from isdlc.workflow.build import Approval
from isdlc.workflow.gate import ready_for_gate, run_gate, tree_of_work
from isdlc.workflow.state import building, require_build, save_state
from isdlc.workflow.supervision import documents_digest


def approve(project: Project, reason: str, how: str) -> Answer:
    with building(project) as state:
        build = require_build(state)
        if not build.waiting:
            raise Refusal("ERR-BUILD-009", "Nothing is waiting for approval.", "Run `isdlc status`.")
        tree = tree_of_work(project, ready_for_gate(project, build))
        phase = next((phase for phase in build.phases if phase.id == build.awaiting), None)
        documents = documents_digest(project, build, phase) if phase else ""
        approval = Approval(
            build.waiting, git.committer(project.root)[0], now(), one_line(reason), how, tree, build.awaiting, documents
        )
        state.active_workflow = build = transitions.approved(build, approval)
        save_state(project, state)
        return advance(project) if phase else answer_for(project, build, "Approved. The work can go on.")


def waive(project: Project, reason: str, how: str, only: str = "") -> Answer:
    """Lift the gate's present blockers that a person may lift, or those of them that mention `only`."""
    if not reason.strip():
        raise Refusal("ERR-BUILD-009", "A waiver needs a reason.", "Say why; it heads the report.")
    with building(project) as state:
        build = require_build(state)
        verdict = run_gate(project, ready_for_gate(project, build))
        # Never one that has appeared since the refusal that the person is answering.
        shown = {(blocker.code, blocker.waivable) for blocker in build.blockers if blocker.waivable}
        who, tree = git.committer(project.root)[0], verdict.selection.tree if verdict.selection else ""
        waivers = [
            Waiver(blocker.code, blocker.waivable, who, now(), one_line(reason), how, tree)
            for blocker in verdict.blockers
            if blocker.waivable and (only in blocker.waivable or only == blocker.code)
            if not shown or (blocker.code, blocker.waivable) in shown
        ]
        if not waivers:
            fix = "Run `isdlc gate-check`. Failing tests and missing artifacts have to be mended."
            raise Refusal("ERR-BUILD-009", "Nothing of that kind blocks the gate and can be waived.", fix)
        state.active_workflow = build = transitions.waived(build, waivers)
        save_state(project, state)
    return answer_for(project, build, f"Waived {some(f'{w.code} for {w.subject}' for w in waivers)}.")
