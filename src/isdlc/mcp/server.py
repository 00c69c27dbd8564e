"""`isdlc mcp`: the tools over standard input and output."""

from importlib.metadata import version
from typing import Any

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from isdlc.cli.embedded import execute
from isdlc.mcp.tools import TOOLS, to_argv
from isdlc.project.errors import Refusal

_INSTRUCTIONS = "Where an answer says to run `isdlc VERB`, call the tool of that name."


async def _list(*_: object) -> types.ListToolsResult:
    tools = [types.Tool(name=name, description=t.description, input_schema=t.schema()) for name, t in TOOLS.items()]
    return types.ListToolsResult(tools=tools)


async def _call(_: object, request: types.CallToolRequestParams) -> types.CallToolResult:
    try:
        result = await anyio.to_thread.run_sync(execute, to_argv(request.name, request.arguments or {}))
        text, failed = result.text, bool(result.refusal)
    except Refusal as refusal:
        text, failed = refusal.in_full, True
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)


async def _serve() -> None:
    server: Server[Any] = Server(
        "isdlc", version=version("isdlc"), instructions=_INSTRUCTIONS, on_list_tools=_list, on_call_tool=_call
    )
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


def main() -> None:
    anyio.run(_serve)
