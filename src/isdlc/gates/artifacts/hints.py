"""The reviewer answers each of the engine's hints, by its label or by its place."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from isdlc.gates.artifacts.markdown import says_something
from isdlc.gates.blocker import Blocker
from isdlc.gates.record import Hint
from isdlc.gates.subject import Subject
from isdlc.project.layout import REVIEW
from isdlc.project.text import clip, one_line

_MOST_HINTS = 20


def for_review(hints: Sequence[Hint]) -> list[Hint]:
    """Many of one kind become one, so that a reviewer can answer them all."""
    by_code: dict[str, list[Hint]] = {}
    for hint in hints:
        by_code.setdefault(hint.code, []).append(hint)
    if len(hints) <= _MOST_HINTS:
        return list(hints)
    shown = []
    for alike in by_code.values():
        rest = f" The same goes for {len(alike) - 3} more places." if alike[3:] else ""
        shown += [*alike[:2], *(replace(hint, message=hint.message + rest) for hint in alike[2:3])]
    return shown


def listed(hints: Sequence[Hint]) -> str:
    return "".join(f"- H{number} `{hint.place}`: {hint.message}\n" for number, hint in enumerate(hints, 1))


def answered(subject: Subject, hints: Sequence[Hint], names: Sequence[str] = (REVIEW,)) -> list[Hint]:
    """The hints, each with what these reports say to it."""
    lines = (
        [line for name in names for line in re.sub(r"\n +(?=\w)", " ", subject.text(name)).splitlines()]
        if hints
        else []
    )
    return [replace(hint, answer=_answer(lines, f"H-?{number}", hint)) for number, hint in enumerate(hints, 1)]


def _answer(lines: list[str], label: str, hint: Hint) -> str:
    for name in (label, re.escape(hint.place)):
        for line, following in pairwise([*filter(str.strip, lines), ""]):
            if re.search(rf"(?i)(?<![\w/]){name}(?!\w)", line):
                # Repeating the hint is no answer to it.
                rest = re.sub(r"(?i)\bH-?\d+\b", "", line).replace(hint.place, "").replace(hint.message, "")
                if said := _words(rest) or ("" if re.match(r"\W*(?:H-?\d|#)", following) else _words(following)):
                    return said
    return ""


def _words(text: str) -> str:
    said = one_line(re.sub(r"^[\W_]+|[\s|]+$", "", text))
    return clip(said, 400) if says_something(said) else ""


def check_answers(subject: Subject, hints: Sequence[Hint]) -> Iterator[Blocker]:
    for number, hint in enumerate(answered(subject, hints), 1):
        if not hint.answer:
            message = f"{subject.path(REVIEW)} does not answer H{number}, at {hint.place}: {hint.message}"
            yield Blocker(
                "hint-unanswered", message, "The reviewer adds a line for each, such as `- H1: why it is fine`."
            )
