"""Claude Code as a subprocess, with only the permissions that the phase needs."""

import json
import os
import sysconfig
from contextlib import suppress
from typing import Any

from isdlc.agents.turn import Ending, Turn
from isdlc.project import process
from isdlc.project.layout import BACKLOG, CONSTITUTION, HOME, ITEMS

_ENGINE_FILES = (f"{HOME}/**", BACKLOG, CONSTITUTION, f"{ITEMS}/*/meta.json")
_ALWAYS_WITH_A_SHELL = ("isdlc gate-check", "git diff", "git status", "git log", "git show")


def arguments(turn: Turn) -> list[str]:
    shell = [*turn.commands, *_ALWAYS_WITH_A_SHELL] if turn.commands else []
    # `./` anchors a rule at the working directory, where a leading `/` would mean a settings file's.
    edits = [f"Edit(.{path})" if path[0] == "/" else f"Edit({path})" for path in turn.writable]
    runs = [rule for command in shell for rule in (f"Bash({command})", f"Bash({command} *)")]
    extra = list(turn.settings.allow) if shell else []
    tools = [
        "Read",
        "Glob",
        "Grep",
        "Edit",
        "Write",
        *["Bash"] * bool(shell),
        *(r.partition("(")[0] for r in extra),
    ]
    permissions = {"allow": edits + runs + extra, "deny": [f"Edit(./{path})" for path in _ENGINE_FILES]}
    return [
        "--print",
        "--output-format=stream-json",
        "--verbose",
        "--no-session-persistence",
        "--strict-mcp-config",
        # acceptEdits also lets it move and delete files in the project; dontAsk denies all that is not listed.
        f"--permission-mode={'acceptEdits' if '/**' in turn.writable else 'dontAsk'}",
        f"--tools={','.join(dict.fromkeys(tools))}",
        f"--settings={json.dumps({'permissions': permissions})}",
        f"--max-budget-usd={max(turn.budget, 0.0001):.4f}",
        *([f"--model={turn.settings.model}"] if turn.settings.model else []),
    ]


def work(program: str, turn: Turn) -> Ending:
    results: list[dict[str, Any]] = []

    def read(line: str) -> None:
        with suppress(ValueError, AttributeError, KeyError, TypeError):  # not an event that we know
            event = json.loads(line)
            if event["type"] == "result":
                results.append(event)
            elif activity := _activity(event):
                turn.project.tell(activity.replace(f"{turn.project.root}{os.sep}", ""))

    path = os.pathsep.join([os.environ.get("PATH", os.defpath), sysconfig.get_path("scripts")])
    done = process.run(
        [program, *arguments(turn)],
        turn.project.root,
        turn.seconds,
        environment=turn.environment() | {"PATH": path},
        stdin=turn.prompt,
        on_line=read,
    )
    if not results:
        return Ending(failure=f"It exited {done.exit_code} with no result.\n{done.tail(5)}", timed_out=done.timed_out)
    result = results[-1]
    said = str(result.get("result") or "")
    # An API failure arrives with the subtype "success"; only is_error tells.
    failed = result.get("is_error") or done.exit_code
    return Ending(
        said,
        result.get("total_cost_usd"),
        (said or str(result.get("subtype"))) if failed else "",
        done.timed_out,
        result.get("subtype") == "error_max_budget_usd",
    )


def _activity(event: dict[str, Any]) -> str:
    if event.get("subtype") == "api_retry":
        return f"the API answered {event.get('error_status')}; retrying"
    for block in event["message"]["content"] if event["type"] == "assistant" else ():
        if block["type"] == "tool_use":
            given = block["input"]
            return f"{block['name']} {given.get('file_path') or given.get('command') or given.get('pattern') or ''}"
    return ""
