"""From a command line to an exit code."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from isdlc.cli import output
from isdlc.cli.boundary import explain
from isdlc.cli.parser import command_for, parse, project_for
from isdlc.cli.reply import Reply
from isdlc.cli.terminal import may_prompt
from isdlc.project.errors import Question


def main(argv: list[str]) -> int:
    as_json = "--json" in argv[: argv.index("--") if "--" in argv else None]
    output.prepare()
    try:
        reply = _dispatch(parse(argv))
        output.reply(reply, as_json)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (Exception, KeyboardInterrupt) as failure:
        refusal, exit_code = explain(failure)
        output.refusal(refusal, as_json)
        return exit_code
    return reply.exit_code


def _dispatch(args: Namespace) -> Reply:
    if args.version:
        from importlib.metadata import version

        return Reply({"version": version("isdlc")}, lambda: [("", f"isdlc {version('isdlc')}")])
    with output.Activity() as activity:
        while True:
            args.activity = activity
            try:
                reply = command_for(args).run(project_for(args, Path.cwd())._replace(tell=activity.show), args)
            except Question as question:
                if not may_prompt(args):
                    raise
                from isdlc.cli.prompts import choose

                activity.clear()
                setattr(args, *choose(question))
                continue
            if not reply.then:
                return _naming_project(reply, args.project) if args.project else reply
            args = parse(reply.then)


def _naming_project(reply: Reply, name: str) -> Reply:
    """So that the next command reaches the same project."""
    lines = reply.lines
    return reply._replace(
        lines=lambda: [(style, text.replace("`isdlc ", f"`isdlc --project {name} ")) for style, text in lines()]
    )
