"""Runs a project's suites, and reads only their exit codes and the reports written by this run."""

import os
import re
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from posixpath import normpath
from typing import NamedTuple

from msgspec.structs import replace

from isdlc.project import process
from isdlc.project.config import Suite
from isdlc.project.kinds import is_source
from isdlc.project.quoting import shell_word
from isdlc.project.stamps import stamp
from isdlc.project.text import clip
from isdlc.runners.coverage import read_coverage
from isdlc.runners.forks import Forks
from isdlc.runners.results import EVERYTHING, Fault, Report, Result, Run, TestId
from isdlc.runners.runner import Invocation, Request, Runner
from isdlc.runners.table import by_hand, runner_of

_PYTEST_FOUND_NOTHING = 5
_LONGEST_MESSAGE = 300
_MOST_CRASHES = 10
_UNREADABLE = (OSError, ValueError, LookupError, TypeError)  # a report that is absent, cut short or something else


class Place(NamedTuple):
    """Where a command runs: the user's checkout, or a copy of one."""

    root: Path
    environment: Mapping[str, str]
    timeout: float
    tell: Callable[[str], None]
    redact: Callable[[str], str]
    rewrite: Callable[[str], str] = lambda command: command  # so that a command names the copy, not the checkout
    forks: Forks | None = None

    def run(self, invocation: Invocation, folder: Path, is_done: Callable[[], bool] | None = None) -> process.Finished:
        command, environment = self._prepared(invocation)
        return process.run(command, folder, self.timeout, environment=environment, on_line=self.tell, is_done=is_done)

    def fork(self, invocation: Invocation, request: Request) -> process.Finished | None:
        if not self.forks or invocation.forks is None:
            return None
        command, environment = self._prepared(invocation)
        return self.forks.run(command, request.root, self.timeout, environment, request.scratch, invocation.forks)

    def _prepared(self, invocation: Invocation) -> tuple[str, dict[str, str]]:
        environment = {**self.environment, **invocation.environment}
        inherited = environment.get("PYTHONPATH") or os.environ.get("PYTHONPATH")
        command = self.rewrite(invocation.command)
        if invocation.python_path:
            environment["PYTHONPATH"] = os.pathsep.join([*filter(None, [inherited]), *map(str, invocation.python_path)])
        if "PYTHONPATH" in environment and os.name == "posix":  # a command that sets it would drop our folders
            command = re.sub(r"""(?<![\w$])PYTHONPATH=(?:"[^"]*"|'[^']*'|[^\s;&|])+""", r'\g<0>:"$PYTHONPATH"', command)
        return command, environment

    def tidy(self, text: str) -> str:
        """Without secrets, and the same wherever it ran."""
        return self.redact(text.replace(f"{self.root}{os.sep}", "").replace(str(self.root), "."))


def run_suites(
    suites: Sequence[Suite],
    place: Place,
    run: Run,
    only: Collection[TestId] | None = None,
    leaving_out: Collection[TestId] = (),
) -> None:
    """Fill in the run."""
    for number, suite in enumerate(suites):
        wanted = None if only is None else _within(suite, number, only)
        # A suite's command may prepare for the later ones too, as by building the project.
        prepares = "&&" in suite.command and any(test.suite > number for test in only or ())
        if wanted == [] and not prepares:
            continue
        if (place.root / suite.folder).is_dir():
            report = _SuiteRun(suite, place, run, _within(suite, number, leaving_out)).to_the_end(wanted or None)
            _merge(report, number, suite, place, run)


def _within(suite: Suite, number: int, tests: Collection[TestId]) -> list[TestId]:
    """A suite's own tests, with paths from its folder."""
    return [test._replace(file=test.file.removeprefix(f"{suite.folder}/")) for test in tests if test.suite == number]


class _SuiteRun:
    def __init__(self, suite: Suite, place: Place, run: Run, leaving_out: list[TestId]) -> None:
        self._leaving_out = leaving_out
        self._suite = suite
        self._place = place
        self._run = run
        self._runner = runner_of(suite)
        self._folder = (place.root / suite.folder).resolve()

    def to_the_end(self, only: list[TestId] | None) -> Report:
        """A test that crashes the runner must not hide those after it, so they are run without it."""
        report = latest = self._once(only, [])
        for _ in range(_MOST_CRASHES):
            unreached = [test for test, result in report.results.items() if result.outcome == "unknown"]
            if self._run.fault or not latest.crashers or not (unreached or report.unfinished):
                break
            latest = self._once(unreached, report.crashers)
            known = {test: result for test, result in report.results.items() if result.outcome != "unknown"}
            report.results = latest.results | known
            report.unfinished = latest.unfinished
            report.load_errors |= latest.load_errors
            report.crashers += latest.crashers
        return report

    def _once(self, only: list[TestId] | None, crashers: list[str]) -> Report:
        with tempfile.TemporaryDirectory(prefix="isdlc-") as folder:
            coverage = Path(folder, "coverage")
            may_fork = bool(only and self._place.forks)
            request = Request(self._suite, self._folder, Path(folder), only, crashers, self._leaving_out, may_fork)
            request = request.running(self._suite.command.replace("{coverage}", shell_word(str(coverage))))
            done = self._execute(request, coverage)
            self._run.exit_code = self._run.exit_code or done.exit_code
            self._run.seconds = round(self._run.seconds + done.seconds, 2)
            written = [coverage, coverage / "lcov.info", *coverage.glob("*.xml")]
            if kept := next(filter(Path.is_file, written), None):
                read_coverage(kept, self._folder, self._place.root, self._run.coverage)
            return self._interpret(request, done)

    def _execute(self, request: Request, coverage: Path) -> process.Finished:
        runner = self._runner
        if not runner:
            return self._place.run(Invocation(request.suite.command), self._folder)

        stamps: list[list[int]] = []

        def is_done() -> bool:
            """Whether the process only lingers, as when a test has left a thread running."""
            # Reading a long report again and again would slow the tests down.
            stamps.append([stamp(file) for file in request.scratch.iterdir()])
            report = _read(runner, request, []) if stamps[-2:-1] == stamps[-1:] else None
            has_coverage = coverage.exists() or "{coverage}" not in self._suite.command
            return bool(report and not report.unfinished and not report.crashers and has_coverage)

        goes_on = re.search(r"[&|;]", self._suite.command.partition(f"{{{runner.placeholder}}}")[2])
        can_tell = runner.report_is_last and not (goes_on or self._suite.reports or request.report.is_dir())
        invocation = runner.invoke(request)
        if forked := self._place.fork(invocation, request):
            return forked
        if invocation.forks is not None:
            invocation = runner.invoke(request._replace(may_fork=False))
        done = self._place.run(invocation, self._folder, is_done if can_tell else None)
        if invocation.plainer and done.exit_code and re.search(invocation.refused, "\n".join(done.lines)):
            return self._place.run(invocation.plainer, self._folder, is_done if can_tell else None)
        return done

    def _interpret(self, request: Request, done: process.Finished) -> Report:
        """What the report says, unless the way that the command ended gives it the lie."""
        output = self._output(request, done)
        tail = "\n".join(
            clip(line, _LONGEST_MESSAGE) for line in self._place.tidy("\n".join(output[-25:])).splitlines()
        )
        report = _read(self._runner, request, output) if self._runner else None
        command = by_hand(self._suite)
        is_explained = not done.exit_code or bool(report and (report.has_failures or report.unfinished))
        if done.timed_out:
            message = f"The tests were stopped after {self._place.timeout:g} seconds.\n{tail}".strip()
            self._run.fault = Fault("run-timeout", message, "Find what hangs. The limit is tests.timeout.")
        elif not self._runner and done.ran:
            report = Report()
            outcome = f"it exited {done.exit_code}.\n{tail}"
            test = TestId(0, "", (f"`{self._suite.command}`",))
            report.results[test] = Result(test, "failed", outcome) if done.exit_code else Result(test, "passed")
        elif not is_explained and not (report and report.results) and (errors := self._compile_errors(output)):
            report = Report()
            report.add_load_error(EVERYTHING, errors)
        elif not report:
            message = f"`{command}` exited {done.exit_code} and wrote no report.\n{tail}".strip()
            self._run.fault = Fault("run-broken", message, "Mend what stops the runner.")
        elif request.only and report.results:
            pass  # a few tests may well fall short of the coverage that the command asks of them all
        elif not is_explained and (report.results or done.exit_code != _PYTEST_FOUND_NOTHING):
            message = f"`{command}` exited {done.exit_code} although no test failed.\n{tail}".strip()
            self._run.fault = Fault("run-broken", message, "Mend what makes it fail.")
        return report or Report()

    def _output(self, request: Request, done: process.Finished) -> list[str]:
        """Some runners' own words go into the report's file with the events."""
        is_redirected = self._runner and not self._runner.report_is_last and request.report.is_file()
        said = request.report.read_text("utf-8", "replace").splitlines() if is_redirected else []
        lines = (line.replace(f"{self._folder}/", "") for line in (*done.lines, *said))
        return [line for line in lines if line.strip() and line[0] != "{"]

    def _compile_errors(self, output: list[str]) -> str:
        """A failed compilation writes no report. It can only ever count as failure, so its words may be read."""
        for index, line in enumerate(output):
            for file in re.findall(r"([\w./-]{1,200})[:(]\[?\d+", line):
                around = output[max(0, index - 1) : index + 4]
                is_ours = is_source(file) and "node_modules/" not in file and (self._folder / file).is_file()
                if is_ours and re.search("(?i)error", " ".join(around)):
                    return " ".join(around)
        return ""


def _read(runner: Runner, request: Request, output: list[str]) -> Report | None:
    try:
        return runner.read(request, output)
    except _UNREADABLE:
        return None


def _merge(report: Report, number: int, suite: Suite, place: Place, run: Run) -> None:
    """Add a suite's report to the run, with paths from the project's root."""
    root, has_report = str(place.root), bool(runner_of(suite))

    def from_root(path: str) -> str:
        return normpath(f"{suite.folder or '.'}/{path}") if path else ""

    for test, result in report.results.items():
        # A title or a parameter may hold a path, which differs between copies.
        name = tuple(part.replace(root, ".") for part in test.name)
        test = TestId(number, from_root(test.file), name, test.case.replace(root, "."))
        if not has_report:
            run.exit_code_only.append(test)
        elif result.message:
            result = replace(result, message=clip(place.tidy(result.message), _LONGEST_MESSAGE))
        run.tests.append(replace(result, test=test))
    run.load_errors |= {
        from_root(at): clip(place.tidy(why), _LONGEST_MESSAGE) for at, why in report.load_errors.items()
    }
    run.unfinished |= {from_root(at): why for at, why in report.unfinished.items()}
