"""One piece of work for an agent with a fresh context, and how it ended."""

import os
import sysconfig
from collections.abc import Callable, Sequence
from typing import NamedTuple

from isdlc.project.config import Agent
from isdlc.project.layout import BACKLOG, CONSTITUTION, HOME, ITEMS, META, Project
from isdlc.proof.lending import environment_in_place

ENGINE_FILES = (f"{HOME}/**", BACKLOG, CONSTITUTION, f"{ITEMS}/*/{META}")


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
    model: str = ""

    @property
    def shell(self) -> list[str]:
        """The commands that it may run, each with any further words."""
        if not self.commands:
            return []
        return [*self.commands, "isdlc gate-check", "git diff", "git status", "git log", "git show"]

    def environment(self) -> dict[str, str]:
        return environment_in_place(self.project.root) | {
            "PATH": os.pathsep.join([os.environ.get("PATH", os.defpath), sysconfig.get_path("scripts")]),
            "ISDLC_PHASE": self.phase,
            "ISDLC_ITEM": self.item,
            "ISDLC_ITEM_DIR": str(self.project.item_dir(self.item)),
            "ISDLC_STEP": self.step,
            "ISDLC_ATTEMPT": str(self.attempt),
            "ISDLC_MODEL": self.model,
        }


class Ending(NamedTuple):
    said: str = ""  # its last words, which decide nothing
    cost: float | None = None  # in US dollars, if the agent tells
    tokens: int = 0
    failure: str = ""
    timed_out: bool = False
    out_of_budget: bool = False


Driver = Callable[[Turn], Ending]
