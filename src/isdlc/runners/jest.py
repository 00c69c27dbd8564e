"""Jest, by its JSON report."""

import json
import os
import re
from pathlib import Path

from isdlc.runners import npm
from isdlc.runners.results import CLOCK, EVERYTHING, Outcome, Report, TestId, line_in
from isdlc.runners.runner import SCRIPTS, Invocation, Request, Runner, filled, replaced, whole


def invoke(request: Request) -> Invocation:
    # With --ci, a snapshot that is missing fails, and is not written from whatever the code gives.
    words = ["--json", f"--outputFile={request.report}", "--passWithNoTests", "--ci", "--bail=0"]
    command = re.sub(r" (?:--bail(?:[= ]\d+)?|-u|--updateSnapshot)(?!\S)", "", request.suite.command)
    return Invocation(filled(request.running(command), "jest", *words, *map(_as_pattern, request.files)))


def read(request: Request, _output: list[str]) -> Report:
    report, document = Report(), json.loads(request.report.read_bytes())
    for file in document["testResults"]:
        path = Path(os.path.relpath(request.root / file["name"], request.root)).as_posix()
        cases = file["assertionResults"]
        if file["status"] == "failed" and not any(case["status"] == "failed" for case in cases):
            report.add_load_error(path, file.get("message", "").replace("● Test suite failed to run", ""))
        for case in cases:
            outcome: Outcome = case["status"] if case["status"] in ("passed", "failed") else "skipped"
            trace = "".join((case.get("failureMessages") or [""])[:1])
            test = TestId(0, path, tuple(filter(None, [*case["ancestorTitles"], case["title"]])))
            report.add(test, outcome, trace.partition("\n    at ")[0], line_in(trace, path, outermost_last=True))
    if document.get("wasInterrupted"):
        report.unfinished[EVERYTHING] = "Jest was interrupted."
    return report


def by_hand(command: str, test: TestId | None) -> str:
    return replaced(command, "jest", *([_as_pattern(test.file), *title_option("-t", test)] if test else []))


def title_option(option: str, test: TestId) -> list[str]:
    """For a runner that takes a regular expression for titles."""
    return [option, _as_pattern(test.name[-1]).replace(CLOCK, ".*")] if test.name else []


def _as_pattern(text: str) -> str:
    return re.sub(r"[()\[\]{}*+?^$|\\]", r"\\\g<0>", text)


RUNNER = Runner(
    "jest",
    invoke,
    read,
    by_hand,
    languages=("JavaScript", "TypeScript"),
    manifests=("package.json",),
    detect=npm.detect,
    test_files=npm.TEST_FILES,
    settings={"jest.config.*": whole, "jest.setup.*": whole, **npm.SETTINGS},
    isolated=SCRIPTS,
    by_products=npm.BY_PRODUCTS,
)
