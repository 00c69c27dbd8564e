"""How a command and its arguments are declared."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from isdlc.cli.reply import Reply
from isdlc.project.errors import USAGE_ERROR, Refusal
from isdlc.project.files import LARGEST, decode, read_text
from isdlc.project.layout import Project
from isdlc.project.monorepo import find_project

Argument = tuple[tuple[str, ...], dict[str, Any], object]


class Command(NamedTuple):
    summary: str
    arguments: Sequence[Argument]
    run: Callable[[Project, Namespace], Reply]


def command(summary: str, *arguments: Argument) -> Callable[[Callable[[Project, Namespace], Reply]], Command]:
    return lambda run: Command(summary, arguments, run)


def argument(*names: str, completer: object = None, **options: Any) -> Argument:
    return names, options, completer


def flag(name: str, meaning: str, *aliases: str) -> Argument:
    return argument(name, *aliases, action="store_true", help=meaning)


def required_name(args: Namespace, what: str) -> str:
    """For a command with several actions, only some of which take one."""
    if not args.name:
        raise Refusal(USAGE_ERROR, f"{args.verb} {args.action} needs {what}.", f"Run `isdlc {args.verb} --help`.")
    return str(args.name)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def read_input(path: str) -> str:
    """A file, or standard input for `-`."""
    if path != "-":
        return read_text(path)
    return decode(sys.stdin.buffer.read(LARGEST), "Standard input").removeprefix("\ufeff").replace("\r\n", "\n")


def item_names(**_: object) -> list[str]:
    """For shell completion."""
    from isdlc.backlog.catalog import Catalog

    catalog = Catalog(find_project(Path.cwd()))
    return [name for slug, entry in catalog.pairs if (name := slug or (entry and entry.number))]


ITEM = argument("item", metavar="ITEM", help="a slug, number, ticket or title", completer=item_names)
