"""In a coding agent's conversation, a build is owed to the orchestrator until that has been launched."""

import time
from collections.abc import Callable
from datetime import datetime

from isdlc.project.layout import Project
from isdlc.project.text import now
from isdlc.workflow.policy import ORCHESTRATOR
from isdlc.workflow.state import load_state, noting

_LAPSES_AFTER_SECONDS = 30 * 60
_LOG_LENGTH = 50


def record_owed(project: Project, args: str, session: str) -> None:
    with noting(project) as state:
        marker = {"skill": "isdlc", "required_agent": ORCHESTRATOR, "invoked_at": now(), "args": args[:200]}
        state.pending_delegation = marker | {"session_id": session}


def record_launch(project: Project, agent: str) -> None:
    with noting(project) as state:
        phase = state.active_workflow.phase.id if state.active_workflow else None
        entry = {"timestamp": now(), "agent": agent, "current_phase": phase}
        state.skill_usage_log = [*state.skill_usage_log, entry][-_LOG_LENGTH:]
        if agent == ORCHESTRATOR:
            state.pending_delegation = None


def is_owed(project: Project, session: str, is_exempt: Callable[[str], bool]) -> bool:
    """A marker for an exempt verb, or one that has lapsed, clears itself."""
    marker = load_state(project).pending_delegation
    if not marker:
        return False
    age = time.time() - datetime.fromisoformat(marker.get("invoked_at") or now()).timestamp()
    if not is_exempt(marker.get("args", "")) and age < _LAPSES_AFTER_SECONDS:
        return bool(marker.get("session_id", session) == session)
    with noting(project) as state:
        state.pending_delegation = None
    return False
