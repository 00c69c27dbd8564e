"""`test run`: the suite as it is now, outside any build."""

from itertools import islice
from typing import NamedTuple

from isdlc.project.config import require_settings
from isdlc.project.errors import Refusal
from isdlc.project.files import write_atomic
from isdlc.project.layout import CACHE, Project
from isdlc.project.locks import locked
from isdlc.project.secrets import Redactor
from isdlc.project.text import now
from isdlc.proof.lending import environment_in_place
from isdlc.runners.files import TestFiles
from isdlc.runners.results import Run
from isdlc.runners.suites import Place, run_suites

_MOST_FAILURES = 30
_OVERFLOW = f"{CACHE}/failures.txt"


class TestResult(NamedTuple):
    passed: bool
    counts: dict[str, int]
    failures: dict[str, str]
    coverage: float | None  # percent of lines
    notes: list[str]


def run_tests(project: Project) -> TestResult:
    settings, root = require_settings(project), project.root
    run = Run(tree="", at=now())
    with locked(project, "tests", wait=None):
        place = Place(root, environment_in_place(root), settings.tests.timeout, project.tell, Redactor(root))
        run_suites(settings.all_suites, place, run)
    if run.fault:
        raise Refusal("ERR-TEST-001", run.fault.message, run.fault.fix)
    test_files = TestFiles(settings.tests.paths)
    ran = [hit for file, lines in run.coverage.items() if file not in test_files for hit in lines.values()]
    notes = [f"{command} writes no report, so it counts as one test." for command in run.exit_code_only]
    counts = {kind: count for kind, count in run.counts().items() if count or kind in ("passed", "failed")}
    failures = {str(result.test): result.message for result in run.tests if result.outcome in ("failed", "unknown")}
    failures |= run.load_errors | run.unfinished
    if len(failures) > _MOST_FAILURES:
        write_atomic(root / _OVERFLOW, "".join(f"{test}: {why}\n" for test, why in failures.items()))
        notes.append(f"All {len(failures)} failures are in {_OVERFLOW}.")
    shown = dict(islice(failures.items(), _MOST_FAILURES))
    return TestResult(not failures, counts, shown, 100 * sum(ran) / len(ran) if ran else None, notes)
