"""What our own reporters write: a JSON line for each event, as it happens, so that a crash loses nothing.

A later line with the same `key` replaces an earlier one, and need not name the test again. `outcome` is that of a
result, or `collected`, `started`, `load-error` or `end`.
"""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec

from isdlc.project import records
from isdlc.runners.results import CRASHED, EVERYTHING, NOT_REACHED, Outcome, Report, TestId, line_in


class _Event(msgspec.Struct, gc=False):
    outcome: Outcome | Literal["collected", "started", "load-error", "end"]
    key: int | str | None = None
    file: str | None = None
    name: tuple[Any, ...] = ()
    case: str = ""
    message: Any = None
    line: int | None = None
    trace: str | None = None  # in place of a line
    part: bool | None = None  # a subtest or a hook


def read_events(path: Path) -> Report:
    latest = _latest_events(path)
    if not latest:
        raise ValueError("the report is empty")
    report = Report()
    outcomes = [event.outcome for event in latest]
    is_one_crash = outcomes.count("started") == 1
    for event in latest:
        outcome, file, message = event.outcome, sys.intern(event.file or ""), event.message or ""
        test = TestId(0, file, tuple(sys.intern(str(part)) for part in event.name), event.case)
        if outcome == "load-error":
            report.add_load_error(file or EVERYTHING, message)
        elif outcome == "started" and is_one_crash:
            report.add(test, "failed", CRASHED)
            report.crashers.append(str(test))
        elif outcome in ("collected", "started"):
            report.add(test, "unknown", NOT_REACHED)
        elif outcome != "end":
            at = event.line or (line_in(event.trace, file, outermost_last=True) if event.trace else 0)
            report.add(test, outcome, message, at, only_if_failing=bool(event.part))
    if "end" not in outcomes and not report.crashers:
        report.unfinished[EVERYTHING] = "The runner stopped before the end of its report."
    return report


def _latest_events(path: Path) -> list[_Event]:
    latest: dict[object, _Event] = {}
    with path.open("rb") as lines:
        for number, line in enumerate(lines):
            with suppress(ValueError):  # a crash may cut the last line short
                event = records.decode(line, _Event)
                key = (number,) if event.key is None else event.key
                if event.file is None and (earlier := latest.get(key)):
                    event.file, event.name, event.case = earlier.file, earlier.name, earlier.case
                latest[key] = event
    return list(latest.values())
