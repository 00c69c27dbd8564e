"""The table of commands. Only the module of the one that is asked for gets imported."""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace
from importlib import import_module
from typing import NoReturn

from isdlc.cli.command import Command
from isdlc.project.errors import Refusal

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
    "analyze": "work.analyze",
    "build": "work.build",
    "feature": "work.feature",
    "next": "steps.next_brief",
    "advance": "steps.advance",
    "gate-check": "steps.gate_check",
    "status": "steps.status",
    "cancel": "steps.cancel",
    "approve": "steps.approve",
    "waive": "steps.waive",
    "doctor": "setup.doctor",
    "completion": "setup.completion",
    "demo": "setup.demo",
}
USAGE_ERROR = "ERR-USAGE-001"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(USAGE_ERROR, f"{message[:1].upper()}{message[1:300]}.", f"Run `{self.prog} --help`.")


def load(verb: str) -> Command:
    module, name = COMMANDS[verb].split(".")
    found: Command = getattr(import_module(f"isdlc.cli.{module}"), name)
    return found


def build_parser(verbs: list[str]) -> ArgumentParser:
    parser = _Parser(prog="isdlc", description="Add an idea, analyze it, build it.", allow_abbrev=False)
    parser.add_argument("--json", action="store_true", help="print exactly one JSON document")
    parser.add_argument("--version", action="store_true", help="print the version")
    subparsers = parser.add_subparsers(dest="verb", metavar="COMMAND")
    for verb in verbs:
        command = load(verb)
        sub = subparsers.add_parser(verb, help=command.summary, description=command.summary, allow_abbrev=False)
        for names, options, completer in command.arguments:
            action = sub.add_argument(*names, **options)
            if completer:
                vars(action)["completer"] = completer  # where argcomplete looks
        sub.add_argument("--json", action="store_true", default=SUPPRESS, help="print exactly one JSON document")
    return parser


def parse(argv: list[str]) -> Namespace:
    if "_ARGCOMPLETE" in os.environ:
        from argcomplete import autocomplete

        autocomplete(build_parser(list(COMMANDS)))
    verb = next((word for word in argv if not word.startswith("-")), "")
    return build_parser([verb] if verb in COMMANDS else list(COMMANDS)).parse_args(argv)
