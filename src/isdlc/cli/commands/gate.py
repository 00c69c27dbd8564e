"""`advance` and `gate-check`."""

from argparse import Namespace

from isdlc.cli.answers import reply_with
from isdlc.cli.command import command, flag
from isdlc.cli.commands.steps import supervise
from isdlc.cli.reply import Reply
from isdlc.project.layout import Project

_RERUN = flag("--rerun", "run the tests again although the tree is unchanged")


@command("Run the gate and, if it passes, move on", _RERUN)
def advance(project: Project, args: Namespace) -> Reply:
    from isdlc.workflow.advance import advance

    return reply_with(supervise(project, args, advance(project, args.rerun)))


@command("Run the gate without moving on", _RERUN)
def gate_check(project: Project, args: Namespace) -> Reply:
    from isdlc.workflow.advance import gate_check

    return reply_with(gate_check(project, args.rerun))
