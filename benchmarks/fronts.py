"""One command line, sent through each interface. Each gives the answer's text, or None if it has no such command."""

import os
import shlex
import subprocess
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import ClientSession, StdioServerParameters, stdio_client
from support.events import Host
from support.repo import Repo

from isdlc.mcp.tools import TOOLS

PERSONS = ("approve", "waive")
NOT_IN_A_CONVERSATION = ("merge", "pr", "board", "completion")


@contextmanager
def terminal(root):
    def send(argv):
        if argv[0] not in PERSONS:
            done = subprocess.run(["isdlc", *argv], cwd=root, input="", capture_output=True, text=True)
            return done.stdout + done.stderr
        screen, keyboard = os.openpty()
        subprocess.run(["isdlc", *argv], cwd=root, stdin=keyboard, stdout=keyboard, stderr=keyboard)
        os.close(keyboard)
        with open(screen, "rb", buffering=0) as shown:
            return shown.read(65_536).decode(errors="replace")

    yield send


@contextmanager
def hook(root):
    host = Host(Repo(root))

    def send(argv):
        if argv[0] in PERSONS:
            return "".join(host.typed(argv[-1], f"isdlc-{argv[0]}"))
        return None if argv[0] in NOT_IN_A_CONVERSATION else "".join(host.typed(shlex.join(argv)))

    yield send


@contextmanager
def mcp(root):
    """Calls to a running server."""

    def send(argv):
        name, words = argv[0].replace("-", "_"), [word for word in argv[1:] if word[:2] != "--"]
        if name not in TOOLS:
            return None
        arguments = {word[2:]: True for word in argv if word[:2] == "--"}
        if arguments.pop("continue", False):
            arguments["choice"] = "continue"
        if words:
            arguments[TOOLS[name].subject or "words"] = words[0]
        return portal.call(session.call_tool, name, arguments).content[0].text

    server = StdioServerParameters(command="isdlc", args=["mcp"], cwd=root, env=dict(os.environ))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(stdio_client(server)) as streams,
        portal.wrap_async_context_manager(ClientSession(*streams)) as session,
    ):
        portal.call(session.initialize)
        yield send
