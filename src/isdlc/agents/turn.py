"""One piece of work for an agent with a fresh context, and how it ended."""

from collections.abc import Callable
from typing import NamedTuple

from isdlc.project.config import Agent
from isdlc.project.layout import Project


class Turn(NamedTuple):
    project: Project
    item: str
    phase: str
    attempt: int
    prompt: str
    writable: list[str]
    commands: list[str]
    settings: Agent
    seconds: float
    budget: float

    def environment(self) -> dict[str, str]:
        return {
            "ISDLC_PHASE": self.phase,
            "ISDLC_ITEM": self.item,
            "ISDLC_ITEM_DIR": str(self.project.item_dir(self.item)),
            "ISDLC_ATTEMPT": str(self.attempt),
        }


class Ending(NamedTuple):
    said: str = ""  # its last words, which decide nothing
    cost: float | None = None  # in US dollars, if the agent tells
    failure: str = ""
    timed_out: bool = False
    out_of_budget: bool = False


Driver = Callable[[Turn], Ending]
