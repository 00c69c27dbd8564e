"""What a person decides about a build: cancel, approve and waive."""

from contextlib import suppress

from isdlc.backlog.store import changing
from isdlc.gates.record import Waiver
from isdlc.gates.tree import Trees
from isdlc.phases.answer import Answer
from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.project.locks import locked
from isdlc.project.text import now, one_line, some
from isdlc.workflow import transitions
from isdlc.workflow.advance import advance
from isdlc.workflow.answers import answer_for
from isdlc.workflow.branch import require_branch
from isdlc.workflow.build import Approval
from isdlc.workflow.gate import run_gate
from isdlc.workflow.state import CORRUPT, building, load_state, recover_state, require_build, save_state
from isdlc.workflow.supervision import documents_digest


def cancel(project: Project) -> Answer:
    """Stop, leaving every file and the branch as they are."""
    with locked(project, "build", wait=2):
        try:
            state = load_state(project)
        except Refusal as refusal:
            if refusal.code != CORRUPT:
                raise
            state = recover_state(project)
            if not state.active_workflow:
                save_state(project, state)
                return Answer(state="idle", summary="The corrupt state was set aside.", next="run `isdlc build ITEM`")
        build = require_build(state)
        with suppress(Refusal), changing(project, build.item) as meta:  # a lost folder must not trap the user
            if meta.status == "building":
                meta.merge("build", status="cancelled")
        state.cancelled[build.item] = build
        state.active_workflow = state.pending_delegation = None
        save_state(project, state)
    return Answer(
        item=build.item,
        state="idle",
        summary=f"Cancelled {build.id} at {build.phase.id}. Nothing was discarded or committed.",
        branch=build.branch,
        next=f"run `isdlc build {build.item}` to take it up again, or commit or stash the work on {build.branch}",
    )


def approve(project: Project, reason: str, how: str) -> Answer:
    with building(project) as state:
        build = require_build(state)
        if not build.waiting:
            raise Refusal("ERR-BUILD-009", "Nothing is waiting for approval.", "Run `isdlc status`.")
        require_branch(project, build)
        tree = Trees(project.root).snapshot(build.checkpoints.left_alone)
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
        verdict = run_gate(project, build)
        # Never one that has appeared since the refusal that the person is answering.
        shown = {(blocker.code, blocker.waivable) for blocker in build.blockers if blocker.waivable}
        who, tree = git.committer(project.root)[0], verdict.subject.code.tree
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


def questions(project: Project) -> dict[str, str]:
    """By verb, the exact words in which a person may be asked for a decision that is open now."""
    build = load_state(project).active_workflow
    if not build:
        return {}
    waivable = ", ".join(f"{b.code} for {b.waivable}" for b in build.blockers if b.waivable)
    wordings = {
        "approve": build.waiting and f"{build.waiting} Let {build.id} go on?",
        "waive": waivable and f"Waive {waivable} in {build.id}?",
    }
    return {verb: words for verb, words in wordings.items() if words}
