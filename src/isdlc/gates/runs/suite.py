"""Runs the project's test commands, and reads only their exit codes and the reports written by this run."""

import re
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from posixpath import normpath
from typing import NamedTuple

from isdlc.gates.blocker import RERUN, Blocker
from isdlc.gates.runs.results import EVERYTHING, Report, Run
from isdlc.gates.runs.runners import ENVIRONMENT, RUNNERS, Runner
from isdlc.project import process
from isdlc.project.config import Config, Suite
from isdlc.project.quoting import shell_word
from isdlc.project.text import clip, now
from isdlc.scan.kinds import is_source

_PYTEST_FOUND_NOTHING = 5
_LONGEST_REASON = 300
_BAIL = r" --bail(?:[= ]\d+)?(?!\S)"  # Vitest refuses the option twice


class Place(NamedTuple):
    """Where a command runs: the user's tree, or a copy of one."""

    root: Path
    environment: Mapping[str, str]
    tell: Callable[[str], None]
    redact: Callable[[str], str]


def run_suites(settings: Config, place: Place, tree: str, coverage_stem: Path) -> Run:
    run = Run(tree=tree, at=now())
    for number, suite in enumerate(settings.all_suites):
        with tempfile.TemporaryDirectory(prefix="isdlc-") as folder:
            _run_suite(suite, settings.tests.timeout, place, Path(folder), run)
            written = Path(folder) / "coverage"
            if kept := next(filter(Path.is_file, [written, written / "lcov.info", *written.glob("*.xml")]), None):
                shutil.move(kept, coverage_stem.with_suffix(f".{number}.coverage"))
    for reasons in (run.messages, run.unloaded):
        reasons |= {
            test: clip(place.redact(reason), _LONGEST_REASON)
            for test, reason in reasons.items()
            if test not in run.blind
        }
    return run


def _run_suite(suite: Suite, timeout: float, place: Place, folder: Path, run: Run) -> None:
    root, path = (place.root / suite.dir).resolve(), folder / "report"
    runner = RUNNERS.get(suite.runner or "")
    words = runner.words.replace("REPORT", shell_word(str(path))) if runner else ""
    command = re.sub(_BAIL, "", suite.command) if runner and runner.bails else suite.command
    command = command.replace(f"{{{suite.runner}}}", words)
    command = command.replace("{coverage}", shell_word(str(folder / "coverage")))
    stale = _stamps(root, suite.reports)
    environment = {**ENVIRONMENT, **place.environment}
    done = process.run(command, root, timeout, environment=environment, on_line=place.tell)
    said = path.read_text("utf-8", "replace").splitlines() if runner and runner.redirected and path.is_file() else []
    output = [line.replace(f"{root}/", "") for line in (*done.lines, *said) if line.strip() and line[0] != "{"]
    tail = "\n".join(line[:300] for line in place.redact("\n".join(output[-25:])).splitlines())
    run.exit_code = run.exit_code or done.exit_code
    run.seconds = round(run.seconds + done.seconds, 2)

    fresh = [file for file, stamp in _stamps(root, suite.reports).items() if stale.get(file) != stamp]
    files = fresh if suite.reports else sorted(path.glob("**/*.xml")) if path.is_dir() else [path]
    report = _read(files, root, suite) if suite.has_report else None
    unexplained = bool(done.exit_code) and not (report and (report.messages or report.unloaded))
    if done.timed_out:
        message = f"The tests were stopped after {timeout:g} seconds.\n{tail}".strip()
        run.fault = Blocker("run-timeout", message, "Find what hangs. The limit is tests.timeout.")
    elif not suite.has_report and done.ran:
        run.blind.append(name := f"`{suite.command}`")
        run.add(name, "failed" if done.exit_code else "passed")
        run.messages |= {name: f"it exited {done.exit_code}.\n{tail}"} if done.exit_code else {}
    elif (
        unexplained
        and not (report and report.tests and suite.runner == "junit")
        and (errors := ("" if report else _load_error(output, runner)) or _compile_errors(output, root))
    ):
        report = report or Report()
        report.add(EVERYTHING, "unloaded", errors)
    elif not report:
        message = f"`{suite.by_hand}` exited {done.exit_code} and wrote no report.\n{tail}".strip()
        run.fault = Blocker("run-broken", message, "Mend what stops the runner.")
    elif unexplained and (report.tests or done.exit_code != _PYTEST_FOUND_NOTHING):
        message = f"`{suite.by_hand}` exited {done.exit_code} although no test failed.\n{tail}".strip()
        run.fault = Blocker("run-broken", message, f"Mend what makes it fail. {RERUN}")
    if report:
        _merge(report, suite, root, run)


def _stamps(root: Path, pattern: str) -> dict[Path, int]:
    return {file: file.stat().st_mtime_ns for file in sorted(root.glob(pattern))} if pattern else {}


def _read(files: list[Path], root: Path, suite: Suite) -> Report | None:
    report = Report()
    try:
        for file in files:
            RUNNERS[suite.runner or "junit"].read(file, root, report)
    except (OSError, ValueError, SyntaxError, LookupError, TypeError):  # absent, cut short, or something else
        return None
    return report


def _load_error(output: list[str], runner: Runner | None) -> str:
    pattern = runner and runner.load_error
    return next((line for line in output if re.search(pattern, line)), "") if pattern else ""


def _compile_errors(output: list[str], root: Path) -> str:
    """A failed compilation writes no report. It can only ever count as failure, so its words may be read."""
    for index, line in enumerate(output):
        for file in re.findall(r"([\w./-]{1,200})[:(]\[?\d+", line):
            around = output[max(0, index - 1) : index + 4]
            if is_source(file) and (root / file).is_file() and re.search("(?i)error", " ".join(around)):
                return " ".join(around)
    return ""


def _merge(report: Report, suite: Suite, root: Path, run: Run) -> None:
    prefix = f"{normpath(suite.dir)}/".removeprefix("./")
    run.tests |= {prefix + test: outcome for test, outcome in report.tests.items()}
    run.messages |= {prefix + test: why.replace(f"{root}/", "") for test, why in report.messages.items()}
    run.unloaded |= {normpath(prefix + name): why.replace(f"{root}/", "") for name, why in report.unloaded.items()}
