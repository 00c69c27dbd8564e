"""One piece of work for an agent with a fresh context, and how it ended."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from isdlc.project.config import Agent
from isdlc.project.layout import Project


class Turn(NamedTuple):
    project: Project
    phase: str
    settings: Agent
    seconds: float
    budget: float
    item: str = ""
    step: str = ""
    attempt: int = 1
    prompt: str = ""
    writable: Sequence[str] = ()
    commands: Sequence[str] = ()

    def environment(self) -> dict[str, str]:
        return {
            "ISDLC_PHASE": self.phase,
            "ISDLC_ITEM": self.item,
            "ISDLC_ITEM_DIR": str(self.project.item_dir(self.item)),
            "ISDLC_STEP": self.step,
            "ISDLC_ATTEMPT": str(self.attempt),
        }


class Ending(NamedTuple):
    said: str = ""  # its last words, which decide nothing
    cost: float | None = None  # in US dollars, if the agent tells
    failure: str = ""
    timed_out: bool = False
    out_of_budget: bool = False


Driver = Callable[[Turn], Ending]
