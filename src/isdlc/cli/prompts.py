"""Menus, for a person at a terminal."""

import questionary

from isdlc.project.errors import Question, Refusal
from isdlc.project.text import printable


def select(heading: str, labels: list[str], way_out: str = "Cancel") -> int | None:
    options = [questionary.Choice(printable(label), index) for index, label in enumerate([*labels, way_out])]
    index = int(questionary.select(printable(heading), options).unsafe_ask())
    return index if index < len(labels) else None


def text(question: str, default: str = "") -> str:
    return str(questionary.text(printable(question), default).unsafe_ask()).strip()


def confirm(question: str) -> bool:
    return bool(questionary.confirm(question).unsafe_ask())


def choose(question: Question) -> tuple[str, str | bool]:
    """The argument that answers the question, and its value."""
    index = select(question.message.partition("\n")[0], [choice.label for choice in question.choices])
    if index is not None and (value := question.choices[index].value or text("Which?")):
        return question.choices[index].argument, value
    raise Refusal(question.code, "Cancelled. Nothing changed.", question.fix)
