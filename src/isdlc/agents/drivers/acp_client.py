"""One ACP conversation: the order on standard input, events on standard output."""

import asyncio
import json
import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any, cast

from acp import PROTOCOL_VERSION, Client, RequestError, spawn_agent_process
from acp.schema import (
    AllowedOutcome,
    DeniedOutcome,
    PermissionOption,
    RequestPermissionResponse,
    TextContentBlock,
    ToolCallUpdate,
)
from pathspec import GitIgnoreSpec

from isdlc.agents.turn import ENGINE_FILES

# OpenCode asks for nothing unless told to.
_ASK_FIRST = {"OPENCODE_PERMISSION": json.dumps({"edit": "ask", "bash": "ask", "webfetch": "deny"})}


class Watcher:
    """Follows the session, and grants only what the phase needs."""

    def __init__(self, writable: list[str], commands: list[str]) -> None:
        self._writable = GitIgnoreSpec.from_lines([*writable, *(f"!/{path}" for path in ENGINE_FILES)])
        self._commands = commands
        self.said = ""
        self.cost: float | None = None
        self.tokens = 0

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        if update.session_update == "agent_message_chunk":
            self.said += getattr(update.content, "text", "")
        elif update.session_update == "tool_call":
            self.said = ""
            print(json.dumps({"activity": update.title}), flush=True)
        elif update.session_update == "usage_update":
            self.tokens = update.used
            self.cost = update.cost.amount if update.cost and update.cost.currency == "USD" else self.cost

    async def request_permission(
        self, session_id: str, tool_call: ToolCallUpdate, options: list[PermissionOption], **_: Any
    ) -> RequestPermissionResponse:
        wanted = "allow_once" if self._may(tool_call) else "reject_once"
        chosen = next((option.option_id for option in options if option.kind == wanted), None)
        outcome = AllowedOutcome(outcome="selected", option_id=chosen) if chosen else DeniedOutcome(outcome="cancelled")
        return RequestPermissionResponse(outcome=outcome)

    def _may(self, call: ToolCallUpdate) -> bool:
        given = call.raw_input if isinstance(call.raw_input, dict) else {}
        if call.kind == "execute":
            line = str(given.get("command") or call.title)
            rests = (line[len(command) :] for command in self._commands if f"{line} ".startswith(f"{command} "))
            return any(not re.search(r"[;&|<>`$\n]", rest) for rest in rests)
        places = [*(call.locations or ()), *(call.content or ())]
        named = [*(getattr(place, "path", None) for place in places), given.get("filePath"), given.get("filepath")]
        paths = [Path(path).resolve() for path in named if path]
        if not all(path.is_relative_to(Path.cwd()) for path in paths):
            return False
        if call.kind in ("edit", "delete", "move"):
            return bool(paths) and all(self._writable.match_file(path.relative_to(Path.cwd())) for path in paths)
        return call.kind in ("read", "search", "think")


async def converse(order: dict[str, Any]) -> dict[str, object]:
    watcher = Watcher(order["writable"], order["commands"])
    argv = shlex.split(order["command"], posix=os.name != "nt")
    failure = ""
    try:
        async with spawn_agent_process(
            cast(Client, watcher), *argv, env=_ASK_FIRST | dict(os.environ), transport_kwargs={"stderr": None}
        ) as (agent, _):
            await agent.initialize(PROTOCOL_VERSION)
            session = await agent.new_session(os.getcwd(), mcp_servers=[])
            if order["model"]:
                setting = next(
                    (option.id for option in session.config_options or () if option.category == "model"), "model"
                )
                await agent.set_config_option(setting, session.session_id, order["model"])
            reply = await agent.prompt(session.session_id, [TextContentBlock(type="text", text=order["prompt"])])
            failure = "" if reply.stop_reason == "end_turn" else f"It stopped early: {reply.stop_reason}."
    except (RequestError, OSError) as error:
        failure = f"{error} {getattr(error, 'data', None) or ''}".strip()
    return {"said": watcher.said, "cost": watcher.cost, "tokens": watcher.tokens, "failure": failure}


if __name__ == "__main__":
    print(json.dumps({"ending": asyncio.run(converse(json.loads(sys.stdin.buffer.read())))}))
