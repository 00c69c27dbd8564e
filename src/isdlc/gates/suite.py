"""Runs the project's test command, and reads only its exit code and the report written by this run."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from isdlc.gates.junit import read_junit
from isdlc.gates.results import Run
from isdlc.project import process
from isdlc.project.config import Tests
from isdlc.project.text import now

# One file that does not import, or `-x` in the project's settings, must not hide the other tests.
_PYTEST_OPTIONS = "--continue-on-collection-errors --maxfail=0"


def run_suite(tests: Tests, root: Path, tree: str, keep_coverage: Path, environment: Mapping[str, str]) -> Run:
    with tempfile.TemporaryDirectory(prefix="isdlc-") as folder:
        junit, coverage = Path(folder) / "junit.xml", Path(folder) / "coverage"
        command = tests.command.replace("{junit}", process.shell_word(str(junit)))
        command = command.replace("{coverage}", process.shell_word(str(coverage)))
        done = process.run(command, root, tests.timeout, environment={"PYTEST_ADDOPTS": _PYTEST_OPTIONS, **environment})
        if coverage.is_file():
            shutil.move(coverage, keep_coverage)
        report = None if done.timed_out else read_junit(junit, root)
    return Run(tree, now(), done.exit_code, done.timed_out, round(done.seconds, 2), done.tail(), report)


def drop_bytecode(root: Path, paths: list[str]) -> None:
    """Python trusts bytecode whose source has the same size and second, which a quick edit can have."""
    for path in paths:
        file = root / path
        if file.suffix == ".py" and (cache := file.parent / "__pycache__").is_dir():
            for compiled in cache.iterdir():
                if compiled.name.startswith(f"{file.stem}."):
                    compiled.unlink(missing_ok=True)
