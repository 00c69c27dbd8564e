"""What our own reporters write: a JSON line for each event, as it happens, so that a crash loses nothing.

A later line with the same `key` replaces an earlier one. `outcome` is that of a result, or `collected`, `started`,
`load-error` or `end`. The other fields are `file`, `name`, `case`, `message`, `line` or `trace`, and `part`.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from isdlc.runners.results import CRASHED, EVERYTHING, NOT_REACHED, Report, TestId, line_in


def read_events(path: Path) -> Report:
    latest: dict[object, dict[str, Any]] = {}
    for number, line in enumerate(path.read_bytes().splitlines()):
        with suppress(ValueError):  # a crash may cut the last line short
            event = json.loads(line)
            latest[event.get("key", (number,))] = event
    if not latest:
        raise ValueError("the report is empty")
    report = Report()
    outcomes = [event["outcome"] for event in latest.values()]
    for event in latest.values():
        outcome, file, message = event["outcome"], event.get("file") or "", event.get("message") or ""
        test = TestId(0, file, tuple(map(str, event.get("name", ()))), event.get("case", ""))
        if outcome == "load-error":
            report.add_load_error(file or EVERYTHING, message)
        elif outcome == "started" and outcomes.count("started") == 1:
            report.add(test, "failed", CRASHED)
            report.crashers.append(str(test))
        elif outcome in ("collected", "started"):
            report.add(test, "unknown", NOT_REACHED)
        elif outcome != "end":
            at = event.get("line") or line_in(event.get("trace") or "", file, outermost_last=True)
            report.add(test, outcome, message, at, only_if_failing=bool(event.get("part")))
    if "end" not in outcomes and not report.crashers:
        report.unfinished[EVERYTHING] = "The runner stopped before the end of its report."
    return report
