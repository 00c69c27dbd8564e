"""From an event to the code that answers it."""

import os
import re
from pathlib import Path
from typing import Any

from isdlc.hook.conversation import Event
from isdlc.hook.outputs import Output
from isdlc.project.layout import LOCAL_SETTINGS, find_root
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
            from isdlc.hook.session import on_session_start

            return on_session_start(event)
        case "Stop", _:
            from isdlc.hook.session import on_stop

            return on_stop(event)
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
