"""What a command gives back: a JSON document, lines for people, and an exit code."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

Line = tuple[str, str]  # a style's name, and text
FINE, REFUSED, USAGE, BLOCKED, WAITING, INTERRUPTED = 0, 1, 2, 3, 4, 130


class Reply(NamedTuple):
    document: object
    lines: Callable[[], Sequence[Line]]
    exit_code: int = FINE
    then: list[str] | None = None  # a command to run in its place


def next_step(text: str) -> Line:
    return "strong", f"Next: {text}"


def notes(texts: Sequence[str]) -> list[Line]:
    return [("warn", f"Note: {text}") for text in texts]
