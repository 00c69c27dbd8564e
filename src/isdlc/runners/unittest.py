"""Python's unittest, through a script of ours that stands in for `-m unittest`."""

import re
from pathlib import Path

from isdlc.project.config import Suite
from isdlc.project.quoting import shell_word
from isdlc.runners.events import read_events
from isdlc.runners.interpreters import python_with_tools
from isdlc.runners.results import Report, TestId
from isdlc.runners.runner import REPORTERS, Detected, Invocation, Request, Runner, filled


def invoke(request: Request) -> Invocation:
    script = REPORTERS / "python/isdlc_unittest.py"
    return Invocation(filled(request, "unittest", str(script), str(request.report), request.selection_file()))


def read(request: Request, _output: list[str]) -> Report:
    return read_events(request.report)


def by_hand(command: str, test: TestId | None) -> str:
    plain = command.replace("{unittest}", "-m unittest")
    return f"{plain} -k {shell_word('*' + '.'.join(test.name))}" if test and test.name else plain


def detect(root: Path, files: list[str]) -> Detected:
    is_loose = (
        any(re.match(r"tests/(?:.*/)?test[^/]*\.py$", path) for path in files) and "tests/__init__.py" not in files
    )
    start = " -s tests" if is_loose else ""
    return Detected([Suite(f"{shell_word(python_with_tools(root)[0])} {{unittest}} discover{start}")])


RUNNER = Runner(
    "unittest", invoke, read, by_hand, languages=("Python",), manifests=("pyproject.toml", "setup.py"), detect=detect
)
