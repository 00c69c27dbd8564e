"""add, list, show and status beside Backlog.md and OpenSpec, in turn; then through the hook and MCP.

python benchmarks/backlog_speed.py PEERS_BIN [SIZE ...]
"""

import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import fixtures
from timing import in_turn, measure

SIZES = [int(size) for size in sys.argv[2:]] or [10, 1000, 10_000, 100_000]
LARGEST_FOR_PEERS = 10_000


def commands(size):
    slug = fixtures.titles(size)[size // 2].replace(" ", "-")
    return {
        "add": (
            lambda n: ["isdlc", "add", f"Export the audit {n}"],
            lambda n: ["backlog", "task", "create", f"Export the audit {n}"],
            lambda n: ["openspec", "new", "change", f"export-the-audit-{n}"],
        ),
        "list": (["isdlc", "list"], ["backlog", "task", "list", "--plain"], ["openspec", "list"]),
        "show": (
            ["isdlc", "show", slug],
            ["backlog", "task", str(size // 2 + 1), "--plain"],
            ["openspec", "show", slug],
        ),
        "status": (["isdlc", "status"], ["backlog", "overview"], ["openspec", "status", "--change", slug]),
    }


def through_hook(root, verb, text):
    hook = json.loads((root / ".claude/settings.local.json").read_text())["hooks"]["Stop"][0]["hooks"][0]
    times = []
    for run in range(5):
        words = f"{verb} {text.format(run)}"
        event = {"hook_event_name": "UserPromptExpansion", "command_name": "isdlc", "command_args": words}
        times.append(measure([hook["command"], *hook["args"]], root, runs=1, stdin=json.dumps(event).encode()).seconds)
    return statistics.median(times)


def through_mcp(root, calls):
    """On a running server. In a child, so that this process stays small and peak memory is the command's own."""
    if not os.fork():
        import anyio
        from mcp import ClientSession, StdioServerParameters, stdio_client

        async def call_each():
            server = StdioServerParameters(command="isdlc", args=["mcp"], cwd=root, env=dict(os.environ))
            async with stdio_client(server) as streams, ClientSession(*streams) as session:
                await session.initialize()
                times = {}
                for name, arguments in calls.items():
                    for run in range(5):
                        started = time.perf_counter()
                        assert not (
                            await session.call_tool(name, {k: v.format(run) for k, v in arguments.items()})
                        ).is_error
                        times.setdefault(name, []).append(time.perf_counter() - started)
                (root / ".git/mcp-times").write_text(json.dumps({k: statistics.median(v) for k, v in times.items()}))

        anyio.run(call_each)
        os._exit(0)
    os.wait()
    return json.loads((root / ".git/mcp-times").read_text())


print("| Items | Command | isdlc ms | MB | Backlog.md ms | Ratio | OpenSpec ms | Ratio | Hook ms | MCP ms |")
print("|---" * 10 + "|")
peers = Path(sys.argv[1]).resolve()
for size in SIZES:
    with tempfile.TemporaryDirectory() as folder:
        fixtures.clean_environment(folder, peers)
        makers = [fixtures.ours, *[fixtures.backlog_md, fixtures.openspec] * (size <= LARGEST_FOR_PEERS)]
        roots = [Path(folder, make.__name__) for make in makers]
        for make, root in zip(makers, roots, strict=True):
            make(root, size)
        os.sync()
        slug = commands(size)["show"][0][-1]
        mcp = through_mcp(roots[0], {"add": {"text": "By MCP {}"}, "list": {}, "show": {"item": slug}, "status": {}})
        for verb, lines in commands(size).items():
            us, *them = in_turn(list(zip(lines, roots, strict=False)), rounds=9 if size < 10_000 else 7)
            rest = [f"{peer.seconds * 1000:.0f} | {peer.seconds / us.seconds:.1f}" for peer in them] or [" | "] * 2
            hook = through_hook(roots[0], verb, {"add": "By hook {}", "show": slug}.get(verb, ""))
            cells = [f"{size:,}", verb, f"{us.seconds * 1000:.0f}", f"{us.megabytes:.0f}", *rest]
            print(f"| {' | '.join(cells)} | {hook * 1000:.0f} | {mcp[verb] * 1000:.0f} |", flush=True)
