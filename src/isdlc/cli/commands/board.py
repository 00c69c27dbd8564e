"""`board`."""

import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from isdlc.cli import output
from isdlc.cli.command import argument, command
from isdlc.cli.reply import Reply, next_step
from isdlc.project.layout import Project
from isdlc.project.text import counted


@command(
    "Serve a live, read-only board on this machine",
    argument("--port", type=int, default=7410, help="0 takes any that is free"),
    argument("--export", type=Path, metavar="DIR", help="write it as a static site instead"),
)
def board(project: Project, args: Namespace) -> Reply:
    if args.export:
        from isdlc.board.export import export

        count = export(project, args.export)
        lines = [("good", f"Wrote {counted(count, 'item')}."), next_step(f"open {args.export / 'index.html'}")]
        return Reply({"folder": str(args.export), "items": count}, lambda: lines)
    from isdlc.board.server import serve

    def ready(url: str) -> None:
        output.write([next_step(f"open {url} and press Ctrl-C here to stop")], sys.stderr if args.json else sys.stdout)

    with suppress(KeyboardInterrupt):
        serve(project._replace(tell=lambda _: None), args.port, ready)
    return Reply({"stopped": True}, lambda: [("", "Stopped.")])
