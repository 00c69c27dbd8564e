"""Menus, for a person at a terminal."""

import questionary

from isdlc.project.errors import Question, Refusal
from isdlc.project.text import printable


def choose(question: Question) -> tuple[str, str | bool]:
    """The argument that answers the question, and its value."""
    options = [questionary.Choice(printable(choice.label), index) for index, choice in enumerate(question.choices)]
    heading = printable(question.message.partition("\n")[0])
    index = questionary.select(heading, [*options, questionary.Choice("Cancel", -1)]).unsafe_ask()
    choice = question.choices[index]
    value = None if index < 0 else choice.value or questionary.text("Which?").unsafe_ask().strip()
    if not value:
        raise Refusal(question.code, "Cancelled. Nothing changed.", question.fix)
    return choice.argument, value


def confirm(question: str) -> bool:
    return bool(questionary.confirm(question).unsafe_ask())
