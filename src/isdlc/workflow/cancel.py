"""`cancel`."""

from contextlib import suppress

from isdlc.backlog.store import changing
from isdlc.phases.answer import Answer
from isdlc.project.errors import Refusal
from isdlc.project.layout import RUNS, Project
from isdlc.project.locks import locked
from isdlc.proof.job import stop_detached
from isdlc.workflow.state import CORRUPT, load_state, recover_state, require_build, save_state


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
        stop_detached(project.root / RUNS)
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
