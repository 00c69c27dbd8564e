"""The table of commands. Only the module of the one that is asked for gets imported."""

import os
from argparse import SUPPRESS, ArgumentParser, HelpFormatter, Namespace
from functools import partial
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any, NoReturn

from isdlc.cli.command import Command
from isdlc.cli.terminal import columns
from isdlc.project.errors import USAGE_ERROR, Refusal
from isdlc.project.layout import Project, find_root
from isdlc.project.monorepo import find_project, top_of

COMMANDS = {
    "init": "setup.init",
    "add": "edits.add",
    "list": "backlog.list_items",
    "show": "backlog.show",
    "edit": "edits.edit",
    "close": "edits.close",
    "reopen": "edits.reopen",
    "archive": "edits.archive",
    "import": "trackers.import_tickets",
    "sync": "trackers.sync",
    "scan": "scan.scan",
    "analyze": "roundtable.analyze",
    "build": "work.build",
    "feature": "work.feature",
    "fix": "work.fix",
    "upgrade": "work.upgrade",
    "test": "work.test",
    "next": "steps.next_brief",
    "advance": "gate.advance",
    "gate-check": "gate.gate_check",
    "status": "steps.status",
    "redo": "steps.redo",
    "rollback": "steps.rollback",
    "cancel": "steps.cancel",
    "check": "check.check",
    "verify": "proof.verify",
    "report": "proof.report",
    "board": "board.board",
    "merge": "delivery.merge",
    "pr": "delivery.pr",
    "claim": "delivery.claim",
    "approve": "steps.approve",
    "waive": "steps.waive",
    "discover": "discover.discover",
    "skill": "skill.skill",
    "project": "project.project",
    "update": "setup.update",
    "uninstall": "setup.uninstall",
    "plugin": "setup.plugin",
    "doctor": "setup.doctor",
    "completion": "setup.completion",
    "demo": "demo.demo",
}
_OF_THE_REPOSITORY = ("project", "init", "update", "uninstall", "plugin", "demo", "completion", "board")


class _Parser(ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # Left to find the width itself, argparse imports shutil and the compressors on every run.
        formatter = partial(HelpFormatter, width=min(columns(), 120) - 2)
        super().__init__(**options, formatter_class=formatter, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise Refusal(USAGE_ERROR, f"{message[:1].upper()}{message[1:300]}.", f"Run `{self.prog} --help`.")


def load(verb: str) -> Command:
    module, name = COMMANDS[verb].split(".")
    found: Command = getattr(import_module(f"isdlc.cli.commands.{module}"), name)
    return found


def wants_menu(args: Namespace) -> bool:
    return not args.verb or (
        args.verb in ("build", "feature", "fix") and not args.item and not getattr(args, "ready", False)
    )


def command_for(args: Namespace) -> Command:
    if wants_menu(args):
        from isdlc.cli.commands.menu import show_menu

        return show_menu
    return load(args.verb)


def project_for(args: Namespace, start: Path) -> Project:
    if args.verb in _OF_THE_REPOSITORY and not args.project:
        return Project(top_of(start) or find_root(start))
    return find_project(start, args.project, must_choose=args.verb not in ("scan", "discover", "doctor", "check"))


def build_parser(verbs: list[str]) -> ArgumentParser:
    parser = _Parser(
        prog="isdlc",
        description="Add an idea, analyze it, build it.",
        epilog="`isdlc` alone shows a menu. `isdlc mcp` serves MCP; `isdlc hook` answers a Claude Code event.",
    )
    parser.add_argument("--json", action="store_true", help="print exactly one JSON document")
    parser.add_argument("--version", action="store_true", help="print the version")
    parser.add_argument("--project", metavar="NAME", help="in a monorepo")
    parser.set_defaults(unattended=False, can_relay=False)
    subparsers = parser.add_subparsers(dest="verb", metavar="COMMAND")
    for verb in verbs:
        command = load(verb)
        sub = subparsers.add_parser(verb, help=command.summary, description=command.summary)
        for names, options, completer in command.arguments:
            action = sub.add_argument(*names, **options)
            if completer:
                vars(action)["completer"] = completer  # where argcomplete looks
        sub.add_argument("--json", action="store_true", default=SUPPRESS, help="print exactly one JSON document")
        sub.add_argument("--project", metavar="NAME", default=SUPPRESS, help="in a monorepo")
    return parser


def parse(argv: list[str]) -> Namespace:
    if "_ARGCOMPLETE" in os.environ:
        from argcomplete import autocomplete

        autocomplete(build_parser(list(COMMANDS)))
    verb = next((word for before, word in pairwise(["", *argv]) if word[:1] != "-" and before != "--project"), "")
    return build_parser([verb] if verb in COMMANDS else list(COMMANDS)).parse_args(argv)
