import json
import os
import subprocess

import anyio
from mcp import ClientSession, StdioServerParameters, stdio_client
from support.repo import ISDLC
from support.sample import CODE, SLUG, do
from support.scripted_api import call, say, scripted_claude


def test_a_whole_feature_through_the_official_client(repo):
    async def converse():
        server = StdioServerParameters(command=ISDLC[0], args=[*ISDLC[1:], "mcp"], cwd=repo.root, env=dict(os.environ))
        async with stdio_client(server) as streams, ClientSession(*streams) as session:

            async def use(name, fails=False, **arguments):
                result = await session.call_tool(name, arguments)
                assert result.is_error == fails, result.content[0].text
                return result.content[0].text

            await session.initialize()
            listed = await session.list_tools()
            assert (
                " ".join(tool.name for tool in listed.tools)
                == "add list show scan analyze build next advance gate_check status"
            )
            assert len(listed.model_dump_json(by_alias=True, exclude_none=True)) <= 4000
            assert "Added 1.2" in await use("add", text="--json $(touch x)", priority="high")
            assert "touch x" in await use("show", item="1.2") and "touch x" not in await use("list", words="compound")
            assert CODE in await use("scan", text="parse durations", top=1)
            for name, arguments in (
                ("approve", {}),
                ("add", {"text": "-"}),
                ("build", {"item": SLUG, "agent": "claude"}),
            ):
                await use(name, fails=True, **arguments)
            assert "# Phase 01" in await use("analyze", item=SLUG)
            do(repo, "01")
            assert "# Phase 02" in await use("analyze", item=SLUG, choice="continue")
            assert "# Phase 02" in await use("build", item=SLUG, light=True) and "# Phase 02" in await use("next")
            assert "does not exist" in await use("gate_check")
            for phase in ("02", "05", "06", "08"):
                do(repo, phase)
                last = await use("advance")
            assert "is done" in last and "No build" in await use("status")

    anyio.run(converse)


def test_from_the_real_claude_code(repo, tmp_path):
    servers = json.dumps({"mcpServers": {"isdlc": {"command": "isdlc", "args": ["mcp"]}}})
    with scripted_claude(tmp_path, lambda r: [say("Done.") if r.turn else call("mcp__isdlc__add", text="By MCP")]) as (
        env,
        _,
    ):
        command = [
            "claude",
            "-p",
            "Add it",
            "--mcp-config",
            servers,
            "--permission-mode=dontAsk",
            "--allowedTools=mcp__isdlc",
        ]
        subprocess.run(
            command, cwd=repo.root, env=os.environ | env, input=b"", capture_output=True, timeout=60, check=True
        )
    assert repo.json("show", "1.2")["title"] == "By MCP"
