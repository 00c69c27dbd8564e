"""Everything that reaches the screen goes through here, so that users' text stays text."""

import io
import json
import os
import sys
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Self, TextIO

from isdlc.cli.reply import Line, Reply, next_step
from isdlc.cli.terminal import columns
from isdlc.project.errors import Refusal
from isdlc.project.text import clip, one_line, printable

if TYPE_CHECKING:
    from rich.status import Status

_STYLES = {"strong": "1", "quiet": "2", "bad": "31", "good": "32", "warn": "33", "removed": "31", "added": "32"}
_NEVER_FOLDED = ("verbatim", "removed", "added")
_QUIET_SECONDS = 15


def prepare() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _folded(text: str, width: int) -> str:
    """At spaces, under the line's own indent. A line with the next command stays whole, so that it can be copied."""
    from textwrap import fill

    def fold(line: str) -> str:
        indent = " " * (len(line) - len(line.lstrip(" -")) or 2)
        return fill(line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)

    is_brief = text.startswith("\n")
    return (
        text if len(text) <= width or is_brief or text.startswith("Next:") else "\n".join(map(fold, text.split("\n")))
    )


def write(lines: Iterable[Line], stream: TextIO) -> None:
    if stream.isatty():
        lines = [(style, text if style in _NEVER_FOLDED else _folded(text, columns())) for style, text in lines]
    coloured = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    stream.write(
        "".join(
            f"\x1b[{_STYLES[style]}m{printable(text)}\x1b[0m\n"
            if style in _STYLES and coloured
            else f"{printable(text)}\n"
            for style, text in lines
        )
    )
    stream.flush()


def reply(reply: Reply, as_json: bool) -> None:
    if as_json:
        print(json.dumps(reply.document), flush=True)
    elif (lines := reply.lines())[0][0] == "script":  # ours, and it needs its control characters
        print(lines[0][1])
    else:
        write(lines, sys.stdout)


def refusal_lines(error: Refusal) -> list[Line]:
    return [("bad", f"{error.code}: {error.message}"), next_step(error.fix)]


def refusal(error: Refusal, as_json: bool) -> None:
    if as_json:
        print(json.dumps({"error": {"code": error.code, "message": error.message, "fix": error.fix}}))
    else:
        write(refusal_lines(error), sys.stderr)


class Activity:
    """One live line on standard error while something slow runs, or a line now and then if that is not a terminal."""

    def __init__(self) -> None:
        self._status: Status | None = None
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def show(self, activity: str) -> None:
        if not sys.stderr.isatty():
            if time.monotonic() - self._last_line > _QUIET_SECONDS:
                self.log([("", one_line(activity))])
            return
        from rich.console import Console
        from rich.text import Text

        console = self._status.console if self._status else Console(stderr=True)
        text = Text(clip(one_line(activity), console.width - 3))
        self._status = self._status or console.status(text)
        self._status.update(text)
        self._status.start()

    def clear(self) -> None:
        if self._status:
            self._status.stop()
            self._status = None

    def log(self, lines: Iterable[Line]) -> None:
        self.clear()
        self._last_line = time.monotonic()
        write(lines, sys.stderr)
