"""Runs an agent's program that prints one JSON event on each line."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from isdlc.agents.turn import Turn
from isdlc.project import process

Event = dict[str, Any]


def stream(
    turn: Turn, argv: list[str], stdin: str, describe: Callable[[Event], str], keep: Callable[[Event], bool]
) -> tuple[process.Finished, list[Event]]:
    """`describe` gives the live progress, and `keep` picks the events that say how it ended."""
    kept = []

    def read(line: str) -> None:
        with suppress(ValueError, AttributeError, LookupError, TypeError):  # not an event that we know
            event = json.loads(line)
            if keep(event):
                kept.append(event)
            if activity := describe(event):
                turn.project.tell(activity.replace(f"{turn.project.root}{os.sep}", ""))

    root = turn.project.root
    return process.run(argv, root, turn.seconds, environment=turn.environment(), stdin=stdin, on_line=read), kept


def no_result(done: process.Finished) -> str:
    return f"It exited {done.exit_code} with no result.\n{done.tail(5)}"
