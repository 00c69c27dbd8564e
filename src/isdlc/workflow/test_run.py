"""`test run`: the suite as it is now, outside any build."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from isdlc.gates.reports.coverage import read_coverage
from isdlc.gates.runs.suite import Place, run_suites
from isdlc.project.config import require_settings
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.project.locks import locked
from isdlc.project.secrets import Redactor
from isdlc.project.worktrees import own_code_first
from isdlc.scan.kinds import is_test_like


class TestResult(NamedTuple):
    passed: bool
    counts: dict[str, int]
    failures: dict[str, str]
    coverage: float | None  # percent of lines
    notes: list[str]


def run_tests(project: Project) -> TestResult:
    settings = require_settings(project)
    with locked(project, "tests", wait=None), tempfile.TemporaryDirectory(prefix="isdlc-") as folder:
        place = Place(project.root, own_code_first(project.root), project.tell, Redactor(project.root))
        run = run_suites(settings, place, "", Path(folder, "run"))
        files = {file: lines for report in Path(folder).iterdir() for file, lines in read_coverage(report).items()}
    if run.fault:
        raise Refusal("ERR-TEST-001", run.fault.message, run.fault.fix)
    ran = [hit for file, lines in files.items() if not is_test_like(file) for hit in lines.values()]
    notes = [f"{command} writes no report, so it counts as one test." for command in run.blind]
    counts = {kind: count for kind, count in run.counts().items() if count or kind in ("passed", "failed")}
    return TestResult(not run.failures, counts, run.failures, 100 * sum(ran) / len(ran) if ran else None, notes)
