"""The start and the end of a conversation."""

import os

from isdlc.hook.conversation import Event
from isdlc.hook.outputs import Output, context, keep_going
from isdlc.project.layout import STATE


def on_session_start(event: Event) -> Output | None:
    if exports := os.environ.get("CLAUDE_ENV_FILE"):
        _put_on_path(exports)
    if os.environ.get("ISDLC_PHASE"):
        return None  # the headless loop's agent has its brief
    if not (event.project.root / STATE).exists():
        return None if event.agent_prefix else context(event.name, "No build is running.")
    from isdlc.workflow.answers import status

    now = status(event.project)
    if now.state == "idle":
        return context(event.name, now.summary)
    refused = " Its gate refused the last attempt." if now.state == "blocked" else ""
    return context(event.name, f"{now.summary}{refused} The skill's `next` goes on with it.")


def _put_on_path(exports: str) -> None:
    import shutil
    import sysconfig
    from shlex import quote

    if not shutil.which("isdlc"):
        with open(exports, "a", encoding="utf-8") as file:
            file.write(f'export PATH="$PATH":{quote(sysconfig.get_path("scripts"))}\n')


def on_stop(event: Event) -> Output | None:
    """Holds a conversation once if it owes a delegation or leaves its build unfinished, and then lets go."""
    if not (event.project.root / STATE).exists() or any(
        task.get("status", "running") in ("running", "pending") for task in event.data.get("background_tasks") or ()
    ):
        return None
    from isdlc.hook.requests import mandatory
    from isdlc.hook.words import is_exempt
    from isdlc.workflow.answers import status
    from isdlc.workflow.delegation import is_owed

    owed, memory = is_owed(event.project, event.session, is_exempt), event.recall()
    if event.data.get("stop_hook_active"):
        with event.remembering() as memory:
            memory.driving = False
        return None
    if owed:
        return keep_going(f"The build has not been handed over. {mandatory(event)}")
    now = status(event.project) if memory.driving and not memory.menu else None
    if now and now.state in ("working", "blocked"):
        return keep_going(f"{now.summary} Its gate has not passed. Go on with it, or tell the user what it needs.")
    return None
