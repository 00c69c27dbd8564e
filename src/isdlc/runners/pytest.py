"""pytest. Our plugin tells what its JUnit file does not: which tests a crash kept from running, and each subtest."""

import re
import sys
from pathlib import Path

from isdlc.project.config import Suite
from isdlc.project.quoting import shell_word
from isdlc.runners import junit
from isdlc.runners.events import read_events
from isdlc.runners.interpreters import python_with_tools
from isdlc.runners.results import Report, TestId
from isdlc.runners.runner import REPORTERS, Detected, Invocation, Request, Runner, whole

_PLUGIN = "isdlc_pytest"
_EVENTS = "events"
# Nothing builds or installs before it, and so nothing need be done again for the next run.
_PYTEST_ALONE = r"(?:(?:uv|poetry|pdm) run )?(?:(?:'[^']*python[\d.]*'|\S*python[\d.]*) -m )?\S*pytest [^&|;<>`]*"


def invoke(request: Request) -> Invocation:
    words = [str(request.report), "-p", _PLUGIN, f"--isdlc-events={request.scratch / _EVENTS}"]
    if selection := request.selection_file():
        words.append(f"--isdlc-only={selection}")
    can_fork = request.may_fork and sys.platform == "linux" and re.fullmatch(_PYTEST_ALONE, request.suite.command)
    if can_fork:
        words += ["-p", "isdlc_forks"]
    command = request.suite.command.replace("{junit}", " ".join(map(shell_word, words)))
    # An isolated Python, or one in a container, cannot import the plugin.
    refused = f"Error importing plugin .{_PLUGIN}"
    return Invocation(
        command,
        python_path=[REPORTERS / "python"],
        plainer=junit.invoke(request),
        refused=refused,
        forks=_settings_in(request.root) if can_fork else None,
    )


def _settings_in(folder: Path) -> str:
    return repr([file.read_bytes() for name in RUNNER.settings if (file := folder / name).is_file()])


def read(request: Request, output: list[str]) -> Report:
    events = request.scratch / _EVENTS
    return read_events(events) if events.exists() else junit.read(request, output)


def by_hand(command: str, test: TestId | None) -> str:
    plain = junit.by_hand(command)
    if not (test and test.file):
        return plain
    # Our numbering of twins, and the values of a subtest, mean nothing to pytest.
    has_parameters = re.fullmatch(r"\[[^\[\]<]*\]", test.case) and not test.case.startswith(("[#", "[("))
    return f"{plain} {shell_word(str(test if has_parameters else test.family))}"


def detect(root: Path, files: list[str]) -> Detected:
    python, tools = python_with_tools(root)
    settings = (root / "pyproject.toml").read_bytes() if "pyproject.toml" in files else b""
    test_files = [path for path in files if re.search(r"(?:^|/)test[^/]*\.py$", path)]
    is_used = any(re.search(rb"(?m)^def test|pytest", (root / path).read_bytes()) for path in test_files[:50])
    # pytest would pass over a lone `test.py` or `tests.py`, which unittest finds.
    is_overlooked = test_files and not any(re.search(r"(?:^|/)test_[^/]*$|_test\.py$", path) for path in files)
    if not (("pytest" in tools and not is_overlooked) or is_used or b"pytest" in settings):
        return Detected([])
    warnings = (
        () if "pytest" in tools else (f"pytest is not installed for {python}. Install it before the first build.",)
    )
    return Detected([Suite(f"{shell_word(python)} -m pytest -q --junitxml={{junit}}")], warnings)


def _table(text: str) -> object:
    import tomllib

    return tomllib.loads(text).get("tool", {}).get("pytest")


def _section(text: str) -> object:
    return re.findall(r"(?ms)^\[(?:tool:)?pytest.*?(?=^\[|\Z)", text)


RUNNER = Runner(
    "junit",
    invoke,
    read,
    by_hand,
    program=r"\bpy\.?test\b[^&|;]* --junit-?xml[= ]\{junit\}(?!\S)",
    languages=("Python",),
    manifests=("pyproject.toml", "setup.py"),
    detect=detect,
    test_files=("test_*.py", "*_test.py", "/test.py", "tests.py", "conftest.py"),
    inline_tests=lambda command: ("*.py",) if "--doctest-modules" in command else (),
    settings={
        **dict.fromkeys(("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"), whole),
        "pyproject.toml": _table,
        "setup.cfg": _section,
        "tox.ini": _section,
    },
    by_products=(
        *("__pycache__", "*.pyc", ".*_cache", ".hypothesis", "*.egg-info"),
        *(".venv", ".tox", ".nox", "htmlcov", ".coverage", ".coverage.*"),
    ),
)
