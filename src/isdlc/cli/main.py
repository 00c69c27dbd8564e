"""The entry point, and the one error boundary."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from isdlc.cli import output
from isdlc.cli.command import INTERRUPTED, REFUSED, USAGE, Reply, may_prompt
from isdlc.cli.parser import USAGE_ERROR, load, parse
from isdlc.project.errors import Question, Refusal
from isdlc.project.layout import Project, find_root


def main() -> int:
    argv = sys.argv[1:]
    as_json = "--json" in argv[: argv.index("--") if "--" in argv else None]
    output.prepare()
    try:
        reply = _dispatch(parse(argv))
        output.reply(reply, as_json)
        return reply.exit_code
    except Refusal as refusal:
        error, exit_code = refusal, USAGE if refusal.code == USAGE_ERROR else REFUSED
    except KeyboardInterrupt:
        error = Refusal("ERR-INTERRUPTED", "Interrupted.", "Nothing is lost: the same command resumes.")
        exit_code = INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as fault:
        where = f": {fault.filename}" if fault.filename else ""
        error = Refusal("ERR-FILE-003", f"{fault.strerror or fault}{where}.", "Mend that, and repeat the command.")
        exit_code = REFUSED
    except Exception as bug:
        if os.environ.get("ISDLC_DEBUG"):
            raise
        fix = "This is a fault in isdlc. Repeat it with ISDLC_DEBUG=1 for the traceback, and report it."
        error, exit_code = Refusal("ERR-INTERNAL-001", f"{type(bug).__name__}: {bug}", fix), REFUSED
    output.refusal(error, as_json)
    return exit_code


def _dispatch(args: Namespace) -> Reply:
    if args.version:
        from importlib.metadata import version

        return Reply({"version": version("isdlc")}, lambda: [("", f"isdlc {version('isdlc')}")])
    command = load(args.verb or "status")
    with output.Activity() as activity:
        project = Project(find_root(Path.cwd()), activity.show)
        args.activity = activity
        while True:
            try:
                return command.run(project, args)
            except Question as question:
                if not may_prompt(args):
                    raise
                from isdlc.cli.prompts import choose

                activity.clear()
                setattr(args, *choose(question))
