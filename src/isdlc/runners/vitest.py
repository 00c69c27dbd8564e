"""Vitest. Its JSON report leaves out errors that no test caught, and failures of hooks, so ours is used."""

import re

from isdlc.runners.events import read_events
from isdlc.runners.jest import title_option
from isdlc.runners.results import Report, TestId
from isdlc.runners.runner import REPORTERS, SCRIPTS, Invocation, Request, Runner, filled, replaced, whole


def invoke(request: Request) -> Invocation:
    words = ["--reporter=dot", f"--reporter={REPORTERS / 'vitest_reporter.mjs'}", "--passWithNoTests", "--bail=0"]
    # Vitest refuses an option that is given twice.
    command = re.sub(r" (?:--bail(?:[= ]\d+)?|--passWithNoTests|-u|--update)(?!\S)", "", request.suite.command)
    # Only in CI does it leave a missing snapshot unwritten, and never wait for changes.
    environment = {"CI": "true", "ISDLC_EVENTS": str(request.report)}
    return Invocation(filled(request.running(command), "vitest", *words, *request.files), environment)


def read(request: Request, _output: list[str]) -> Report:
    return read_events(request.report)


def by_hand(command: str, test: TestId | None) -> str:
    once = [] if re.search(r"\brun\b", command.replace("npm run", "")) else ["--run"]
    return replaced(command, "vitest", *once, *([test.file, *title_option("-t", test)] if test and test.file else []))


RUNNER = Runner(
    "vitest",
    invoke,
    read,
    by_hand,
    isolated=SCRIPTS,
    inline_tests=lambda _command: ("*.js", "*.ts", "*.mjs", "*.tsx"),
    settings=dict.fromkeys(("vitest.config.*", "vitest.setup.*", "vitest.workspace.*", "vite.config.*"), whole),
)
