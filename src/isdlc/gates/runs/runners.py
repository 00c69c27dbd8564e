"""What each placeholder in a test command becomes, and who reads the report that it asks for."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from isdlc.gates.reports import gotest, jest, junit, libtest, lines, tap
from isdlc.gates.runs.results import Report
from isdlc.project.content import PACKAGED
from isdlc.project.quoting import shell_word

Reader = Callable[[Path, Path, Report], None]


class Runner(NamedTuple):
    words: str  # with REPORT for the report's path
    read: Reader
    redirected: bool = False  # the runner's own words are in the report too
    bails: bool = False  # it has an option to stop at the first failure, which ours overrides
    load_error: str = ""  # what it prints, in place of any report, when one file does not load


_UNITTEST = shell_word(str(PACKAGED / "reporters/unittest_reporter.py"))
_NODE = shell_word((PACKAGED / "reporters/node_reporter.mjs").as_uri())
_MOCHA = shell_word(str(PACKAGED / "reporters/mocha_reporter.cjs"))

RUNNERS = {
    "junit": Runner("REPORT", junit.read),
    "tap": Runner("REPORT", tap.read, redirected=True),
    "unittest": Runner(f"{_UNITTEST} REPORT", lines.read),
    "node": Runner(
        f"--test-reporter=spec --test-reporter-destination=stdout "
        f"--test-reporter={_NODE} --test-reporter-destination=REPORT",
        lines.read,
    ),
    "jest": Runner("--json --outputFile=REPORT --passWithNoTests --ci --bail=0", jest.read, bails=True),
    "vitest": Runner(
        "--reporter=dot --reporter=json --outputFile.json=REPORT --passWithNoTests --bail=0", jest.read, bails=True
    ),
    "mocha": Runner(
        f"--reporter={_MOCHA} --reporter-option=output=REPORT --no-bail", lines.read, bails=True, load_error=r"Error\b"
    ),
    "gotest": Runner("-json -count=1 > REPORT 2>&1", gotest.read, redirected=True),
    "libtest": Runner("-Z unstable-options --format json > REPORT 2>&1", libtest.read, redirected=True),
}
ENVIRONMENT = {
    # One file that does not import, or `-x` in the project's settings, must not hide the other tests.
    "PYTEST_ADDOPTS": "--continue-on-collection-errors --maxfail=0",
    # Any value lets stable Rust's harness print JSON; naming no real crate keeps the compiler stable.
    "RUSTC_BOOTSTRAP": "isdlc_reports",
    "CARGO_TERM_COLOR": "never",
}
