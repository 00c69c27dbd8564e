"""From an event to the code that answers it."""

import os
import re
import shutil
import sysconfig
from pathlib import Path
from shlex import quote
from typing import Any

from isdlc.hook.conversation import Event
from isdlc.hook.outputs import Output, context, keep_going
from isdlc.project.layout import LOCAL_SETTINGS, STATE, find_root
from isdlc.project.monorepo import find_project


def answer(data: dict[str, Any], as_plugin: bool) -> Output | None:
    root = find_root(Path(data.get("cwd") or Path.cwd()))
    settings = Path(os.environ.get("CLAUDE_PROJECT_DIR") or root) / LOCAL_SETTINGS
    if as_plugin and settings.exists() and b"isdlc.hook" in settings.read_bytes():
        return None  # the project's own hooks answer, and a request must not be carried out twice
    os.chdir(data.get("cwd") or root)
    event = Event(data, find_project(Path.cwd()), "isdlc:" if as_plugin else "")
    match event.name, data.get("tool_name"):
        case "SessionStart", _:
            return _session_start(event)
        case "Stop", _:
            return _stop(event)
        case "UserPromptSubmit", _ if not str(data.get("prompt")).startswith("<task-notification>"):
            from isdlc.hook.menus import person_spoke

            person_spoke(event)
        case "UserPromptExpansion", _:
            return _skill(event, data["command_name"], data.get("command_args") or "")
        case "PreToolUse" | "PostToolUse", "Skill":
            return _skill(event, event.given["skill"], event.given.get("args") or "")
        case "PostToolUse", "AskUserQuestion":
            from isdlc.hook.decisions import by_answer

            return by_answer(event)
        case "PreToolUse", tool:
            return _before_tool(event, tool)
    return None


def _skill(event: Event, name: str, text: str) -> Output | None:
    ours = re.fullmatch(r"/?(?:isdlc:)?(isdlc(?:-(approve|waive))?)", name)
    if not ours:
        return None
    if event.name == "PreToolUse":
        from isdlc.hook.guards import before_skill

        return before_skill(event, ours[1], text)
    if ours[2]:
        from isdlc.hook.decisions import by_own_skill

        return by_own_skill(event, ours[2], text) if event.name == "UserPromptExpansion" else None
    from isdlc.hook.requests import carry_out

    return carry_out(event, text)


def _before_tool(event: Event, tool: object) -> Output | None:
    from isdlc.hook import guards

    if tool == "Bash":
        return guards.before_shell(event)
    if tool in ("Agent", "Task"):
        return guards.before_agent(event)
    return guards.before_scheduling(event) if tool in ("CronCreate", "ScheduleWakeup") else None


def _session_start(event: Event) -> Output | None:
    if (exports := os.environ.get("CLAUDE_ENV_FILE")) and not shutil.which("isdlc"):
        with open(exports, "a", encoding="utf-8") as file:
            file.write(f'export PATH="$PATH":{quote(sysconfig.get_path("scripts"))}\n')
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


def _stop(event: Event) -> Output | None:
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
