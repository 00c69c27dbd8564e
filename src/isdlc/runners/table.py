"""The runners. The first that fits a suite is taken, and the first that detects a suite in a folder."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from isdlc.project.config import Suite
from isdlc.project.quoting import shell_word
from isdlc.runners import cargo, go, jest, junit, maven, mocha, node, pytest, tap, unittest, vitest
from isdlc.runners.results import TestId
from isdlc.runners.runner import Detected, Runner

RUNNERS = {
    "pytest": pytest.RUNNER,
    "unittest": unittest.RUNNER,
    "vitest": vitest.RUNNER,
    "jest": jest.RUNNER,
    "mocha": mocha.RUNNER,
    "node": node.RUNNER,
    "go": go.RUNNER,
    "cargo": cargo.RUNNER,
    "maven": maven.RUNNER,
    "junit": junit.RUNNER,
    "tap": tap.RUNNER,
}
# The files that mark a project's folder, with the languages of such a project.
MANIFESTS = {name: runner.languages for runner in RUNNERS.values() for name in runner.manifests}


def detect_suites(folder: Path, files: list[str], languages: tuple[str, ...]) -> Detected:
    detectors = (runner.detect for runner in RUNNERS.values() if runner.detect and runner.languages == languages)
    attempts = (detect(folder, files) for detect in detectors)
    return next((found for found in attempts if found.suites), Detected([]))


def runner_of(suite: Suite) -> Runner | None:
    """None for a command that writes no report."""
    for runner in RUNNERS.values():
        has_placeholder = f"{{{runner.placeholder}}}" in suite.command
        writes_junit_files = bool(suite.reports) and runner.placeholder == "junit"
        if (has_placeholder or writes_junit_files) and re.search(runner.program, suite.command):
            return runner
    return None


def can_select(suites: Sequence[Suite], tests: Iterable[TestId]) -> bool:
    """Whether asking for these tests runs fewer than all."""
    runners = list(map(runner_of, suites))
    return all((runner := runners[test.suite]) and runner.selects(suites[test.suite].command, test) for test in tests)


def by_hand(suite: Suite, test: TestId | None = None) -> str:
    """The command as a person or a worker would run it, for the whole suite or for one test."""
    prefix = f"{suite.folder}/" if suite.folder else ""
    command = re.sub(r" +-\S*=\S*\{coverage\}\S*", "", suite.command).replace("{coverage}", "coverage.isdlc-tmp")
    if runner := runner_of(suite):
        command = runner.by_hand(command, test and test._replace(file=test.file.removeprefix(prefix)))
    return f"cd {shell_word(suite.folder)} && {command}" if suite.folder else command
