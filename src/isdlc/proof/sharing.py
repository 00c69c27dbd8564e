"""Two runs at one time may clash over a port, a file or a database. A clash must never become a finding."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from isdlc.proof.model import Policy
from isdlc.runners.results import EVERYTHING, Run, TestId

# One run could spoil such a database for all that follow, so it is not even tried.
_SIGNS_OF_A_DATABASE = ("*compose*.y*ml", "manage.py", "alembic.ini", "config/database.yml", "prisma", "knexfile.*")
_CLASH = r"(?i)EADDRINUSE|already in use|already exists|file exists|is locked|deadlock|temporarily unavailable"


def can_share(root: Path, policy: Policy) -> bool:
    if policy.parallel is not None:
        return policy.parallel
    folders = {root / suite.folder for suite in policy.suites} | {root}
    has_database = any(any(folder.glob(sign)) for folder in folders for sign in _SIGNS_OF_A_DATABASE)
    return not has_database and "DATABASE_URL" not in os.environ


def looks_like_a_clash(run: Run) -> bool:
    messages = (*(result.message for result in run.failures.values()), *run.load_errors.values())
    return any(re.search(_CLASH, message) for message in messages)


def is_spoilt(run: Run) -> bool:
    """Whether it went wrong in a way that cannot be tried test by test."""
    has_failed_whole = any(test in run.failures for test in run.exit_code_only)
    return bool(run.fault or run.unfinished or EVERYTHING in run.load_errors or has_failed_whole)


def in_doubt(run: Run, beside: Iterable[Run], suites: int) -> list[TestId]:
    """What a clash could explain. A test may also skip itself when it finds its port taken."""
    passing_beside = {test for other in beside for test in other.passing}
    tests = [
        result.test
        for result in run.tests
        if result.outcome in ("failed", "unknown") or (result.outcome == "skipped" and result.test in passing_beside)
    ]
    known = {test.file: test.suite for other in (run, *beside) for test in other.results}
    files = [TestId(n, file) for file in run.load_errors for n in ([known[file]] if file in known else range(suites))]
    return [*tests, *files]


def doing_better(alone: Run, run: Run) -> list[TestId]:
    return [test for test in alone.passing if run.outcome(test) not in ("passed", None) or run.load_error_over(test)]
