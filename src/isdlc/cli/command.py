"""How a command is declared."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from isdlc.project.files import LARGEST, decode, read_text
from isdlc.project.layout import Project
from isdlc.project.monorepo import find_project

Line = tuple[str, str]  # a style's name, and text
Argument = tuple[tuple[str, ...], dict[str, Any], object]
FINE, REFUSED, USAGE, BLOCKED, WAITING, INTERRUPTED = 0, 1, 2, 3, 4, 130


class Reply(NamedTuple):
    document: object
    lines: Callable[[], Sequence[Line]]
    exit_code: int = FINE
    then: list[str] | None = None  # a command to run in its place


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


def at_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


@cache
def columns() -> int:
    """Of the terminal; piped output is not cut to fit."""
    terminal = next((stream for stream in (sys.stdout, sys.stderr) if stream.isatty()), None)
    return (os.get_terminal_size(terminal.fileno()).columns or 80) if terminal else 1000


def is_person() -> bool:
    """At a terminal, and not in a shell that an agent runs."""
    return at_terminal() and not {"CLAUDE_CODE_SESSION_ID", "ISDLC_PHASE"} & os.environ.keys()


def may_prompt(args: Namespace) -> bool:
    return at_terminal() and not args.json and not getattr(args, "yes", False)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def read_input(path: str) -> str:
    """A file, or standard input for `-`."""
    if path != "-":
        return read_text(path)
    return decode(sys.stdin.buffer.read(LARGEST), "Standard input").removeprefix("\ufeff").replace("\r\n", "\n")


def notes(texts: Sequence[str]) -> list[Line]:
    return [("warn", f"Note: {text}") for text in texts]


def item_names(**_: object) -> list[str]:
    """For shell completion."""
    from isdlc.backlog.catalog import Catalog

    catalog = Catalog(find_project(Path.cwd()))
    return [name for slug, entry in catalog.pairs if (name := slug or (entry and entry.number))]


ITEM = argument("item", metavar="ITEM", help="a slug, number, ticket or part of a title", completer=item_names)
