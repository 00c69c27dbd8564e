"""How a command is declared."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from isdlc.project.layout import Project

Line = tuple[str, str]  # a style's name, and text
Argument = tuple[tuple[str, ...], dict[str, Any]]
FINE, REFUSED, USAGE, BLOCKED, WAITING, INTERRUPTED = 0, 1, 2, 3, 4, 130


class Reply(NamedTuple):
    document: object
    lines: Callable[[], Sequence[Line]]
    exit_code: int = FINE


class Command(NamedTuple):
    summary: str
    arguments: Sequence[Argument]
    run: Callable[[Project, Namespace], Reply]


def command(summary: str, *arguments: Argument) -> Callable[[Callable[[Project, Namespace], Reply]], Command]:
    return lambda run: Command(summary, arguments, run)


def argument(*names: str, **options: Any) -> Argument:
    return names, options


def flag(name: str, meaning: str, *aliases: str) -> Argument:
    return argument(name, *aliases, action="store_true", help=meaning)


def at_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


def may_prompt(args: Namespace) -> bool:
    return at_terminal() and not args.json and not getattr(args, "yes", False)


ITEM = argument("item", metavar="ITEM", help="a slug, number, ticket or part of a title")
