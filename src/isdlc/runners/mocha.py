"""Mocha 6 or later. Its own reports run a test's groups together, and most leave out its file, so ours is used."""

import re

from isdlc.runners.events import read_events
from isdlc.runners.jest import title_option
from isdlc.runners.results import EVERYTHING, Report, TestId
from isdlc.runners.runner import REPORTERS, Invocation, Request, Runner, filled, replaced, whole


def invoke(request: Request) -> Invocation:
    command = re.sub(r" (?:--bail|-b)(?!\S)", "", request.suite.command)
    words = [f"--reporter={REPORTERS / 'mocha_reporter.cjs'}", "--no-bail"]
    environment = {"ISDLC_EVENTS": str(request.report), "ISDLC_ONLY": request.selection_file()}
    return Invocation(filled(request.running(command), "mocha", *words), environment)


def read(request: Request, output: list[str]) -> Report:
    # If one file does not load, Mocha runs nothing and only prints the error.
    error = next((line for line in output if re.search(r"Error\b", line)), None)
    if request.report.exists() or not error:
        return read_events(request.report)
    report = Report()
    report.add_load_error(EVERYTHING, error)
    return report


def by_hand(command: str, test: TestId | None) -> str:
    return replaced(command, "mocha", *(title_option("--grep", test) if test else []))


RUNNER = Runner("mocha", invoke, read, by_hand, settings={".mocharc.*": whole})
