"""The commands that move a running build."""

import os
from argparse import Namespace

from isdlc.cli.answers import reply_with
from isdlc.cli.command import FINE, Reply, argument, at_terminal, command, flag
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.workflow import answers

_RERUN = flag("--rerun", "run the tests again although the tree is unchanged")


@command("Say where things stand")
def status(project: Project, _: Namespace) -> Reply:
    return reply_with(answers.status(project), progress=True)._replace(exit_code=FINE)


@command("Print the current brief")
def next_brief(project: Project, _: Namespace) -> Reply:
    return reply_with(answers.status(project, brief=True), gate_ran=False)


@command("Run the gate and, if it passes, move on", _RERUN)
def advance(project: Project, args: Namespace) -> Reply:
    from isdlc.workflow.advance import advance

    return reply_with(advance(project, args.rerun))


@command("Run the gate without moving on", _RERUN)
def gate_check(project: Project, args: Namespace) -> Reply:
    from isdlc.workflow.advance import gate_check

    return reply_with(gate_check(project, args.rerun))


@command("Stop the build and keep its work")
def cancel(project: Project, _: Namespace) -> Reply:
    from isdlc.workflow.decisions import cancel

    return reply_with(cancel(project))


@command("Let a waiting build go on (a person, at a terminal)", argument("--reason", default="", help="why"))
def approve(project: Project, args: Namespace) -> Reply:
    from isdlc.workflow.decisions import approve

    _require_person("approve")
    return reply_with(approve(project, args.reason, "a terminal"), gate_ran=False)


@command(
    "Lift a blocker, on the record (a person, at a terminal)",
    argument("only", nargs="?", default="", metavar="WHAT", help="a test, criterion or code; by default all"),
    argument("--reason", required=True, help="why; it heads the report"),
)
def waive(project: Project, args: Namespace) -> Reply:
    from isdlc.workflow.decisions import waive

    _require_person("waive")
    return reply_with(waive(project, args.reason, "a terminal", args.only), gate_ran=False)


def _require_person(verb: str) -> None:
    if not at_terminal() or "CLAUDE_CODE_SESSION_ID" in os.environ or "ISDLC_PHASE" in os.environ:
        fix = f"Ask the user to run `isdlc {verb}` at a terminal."
        raise Refusal("ERR-BUILD-010", f"Only a person can {verb}.", fix)
