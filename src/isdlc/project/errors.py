"""The errors that a user is meant to see."""

from collections.abc import Sequence
from typing import NamedTuple

USAGE_ERROR = "ERR-USAGE-001"
RESUMES = "Nothing is lost: the same command resumes."


class Refusal(Exception):
    """A request that was not carried out: the cause, and the next step."""

    def __init__(self, code: str, message: str, fix: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.fix = fix

    @property
    def in_full(self) -> str:
        return f"{self.message} {self.fix}"


class Choice(NamedTuple):
    """One way on from a question: repeat the request with `argument` set to `value`."""

    label: str
    argument: str
    value: str | bool | None = True  # None: the person types it


class Question(Refusal):
    """A refusal that a front with a person at it may turn into a menu."""

    def __init__(self, code: str, message: str, fix: str, choices: Sequence[Choice]) -> None:
        super().__init__(code, message, fix)
        self.choices = choices
