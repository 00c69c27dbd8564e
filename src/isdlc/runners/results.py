"""What a run of the tests showed."""

import re
import time
from functools import cached_property
from posixpath import basename
from typing import Literal, NamedTuple

from msgspec import Struct, field

from isdlc.project.text import one_line, uncoloured

Outcome = Literal["passed", "failed", "skipped", "unknown"]
EVERYTHING = "."  # as the place that did not load, or did not finish
CRASHED = "The runner crashed or exited during this test."
NOT_REACHED = "The runner stopped before this test."
NO_SNAPSHOT = "snapshot was not written"  # in Jest's words, which our reporter for Vitest repeats
CLOCK = "<now>"


class TestId(NamedTuple):
    suite: int
    file: str  # empty where the report does not say
    name: tuple[str, ...] = ()  # its groups, and its own name last. Empty stands for the whole file
    case: str = ""  # its parameters in brackets, and a number if another test has the same name

    def __str__(self) -> str:
        return "::".join(filter(None, [self.file, *self.name])) + self.case

    @property
    def family(self) -> "TestId":
        """What all the cases of one test have in common."""
        return self._replace(case="")

    def lies_in(self, place: str) -> bool:
        """A place is a file, a folder or everything."""
        return place in (EVERYTHING, self.file) or self.file.startswith(f"{place}/")

    def holds(self, other: "TestId") -> bool:
        """Whether the other is this test, one of its cases or one of its subtests."""
        is_inside = self[:2] == other[:2] and other.name[: len(self.name)] == self.name
        return is_inside and other.case.startswith(self.case)


class Result(Struct, array_like=True):
    test: TestId
    outcome: Outcome
    message: str = ""
    line: int = 0  # of the test's own file, at which it failed
    only_if_failing: bool = False  # a subtest or a hook, which the report leaves out when it passes


class Report:
    """One suite's results while they are read, with paths from that suite's folder."""

    def __init__(self) -> None:
        self.results: dict[TestId, Result] = {}
        self.load_errors: dict[str, str] = {}
        self.unfinished: dict[str, str] = {}  # places that may hold tests of which the report does not speak
        self.crashers: list[str] = []  # the tests that stopped the runner, by the runner's own names
        self._seen: dict[TestId, int] = {}

    def add(
        self, test: TestId, outcome: Outcome, message: str = "", line: int = 0, *, only_if_failing: bool = False
    ) -> None:
        """Two tests of one name stay two."""
        test = test._replace(name=tuple(map(without_clock, test.name)), case=without_clock(test.case))
        self._seen[test] = count = self._seen.get(test, 0) + 1
        if count > 1:
            test = test._replace(case=f"{test.case}[#{count}]")
        message = _tidy(message) if outcome in ("failed", "unknown") else ""
        self.results[test] = Result(test, outcome, message, line, only_if_failing)

    def add_load_error(self, place: str, message: str) -> None:
        self.load_errors.setdefault(place, _tidy(message))

    @property
    def has_failures(self) -> bool:
        return bool(self.load_errors) or any(result.outcome == "failed" for result in self.results.values())


class Fault(Struct):
    """Why a run is no evidence either way."""

    code: Literal["run-broken", "run-timeout"]
    message: str
    fix: str


class Written(Struct):
    """What the tests wrote in a copy, as they would in the checkout."""

    rewritten: dict[str, str] = field(default_factory=dict)  # tracked files, with a digest of each
    untracked: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


class Run(Struct, dict=True, kw_only=True):
    tree: str
    at: str
    asked: list[TestId] | None = None  # None is all of them
    in_copy: bool = False
    exit_code: int = 0
    seconds: float = 0
    fault: Fault | None = None
    tests: list[Result] = field(default_factory=list)
    load_errors: dict[str, str] = field(default_factory=dict)  # by file or folder
    unfinished: dict[str, str] = field(default_factory=dict)  # likewise
    exit_code_only: list[TestId] = field(default_factory=list)  # commands with no report, each counted as one test
    coverage: dict[str, dict[int, bool]] = field(default_factory=dict)  # file -> executable line -> whether it ran
    output: list[str] = field(default_factory=list)  # of a command that is not a suite, such as a linter
    disturbed: bool = False  # the checkout changed while it ran there
    unconfirmed: bool = (
        False  # its failures may be due to other tests that ran at the time, or to a service since mended
    )
    inherited: bool = False  # from another build or check, since when a service or a variable may have changed
    unsteady: list[TestId] = field(default_factory=list)  # they did worse in the unconfirmed run that this one replaces
    written: Written = field(default_factory=Written)

    @cached_property
    def results(self) -> dict[TestId, Result]:
        return {result.test: result for result in self.tests}

    @cached_property
    def failures(self) -> dict[TestId, Result]:
        return {result.test: result for result in self.tests if result.outcome == "failed"}

    @cached_property
    def passing(self) -> list[TestId]:
        return [result.test for result in self.tests if result.outcome == "passed"]

    @cached_property
    def families(self) -> dict[TestId, list[TestId]]:
        families: dict[TestId, list[TestId]] = {}
        for test in self.results:
            families.setdefault(test.family, []).append(test)
        return families

    def outcome(self, test: TestId) -> Outcome | None:
        """None for a test that the run does not have."""
        if result := self.results.get(test):
            return result.outcome
        whole_file = self.results.get(TestId(test.suite, test.file))
        if whole_file and whole_file.outcome == "skipped":
            return "skipped"
        return "unknown" if any(map(test.lies_in, self.unfinished)) else None

    def load_error_over(self, test: TestId) -> str | None:
        """The place that did not load, if the test is missing for that reason."""
        return None if test in self.results else next(filter(test.lies_in, self.load_errors), None)

    def counts(self) -> dict[str, int]:
        outcomes = [result.outcome for result in self.tests]
        counts: dict[str, int] = {kind: outcomes.count(kind) for kind in ("passed", "failed", "skipped")}
        return counts | {"unloaded": len(self.load_errors)}


def line_in(trace: str, file: str, *, outermost_last: bool = False) -> int:
    """The line of a test's own file that a stack trace or a message names, or 0."""
    found = re.findall(rf"(?<![\w.-]){re.escape(basename(file))}(?::|\", line )(\d{{1,7}})", trace) if file else []
    return int(found[-1 if outermost_last else 0]) if found else 0


def without_clock(text: str) -> str:
    """A title that holds the time would be another test's in every run. Times that are not about now stay."""
    if not re.search(r"\d{4}", text):
        return text
    now = time.time()
    days = "|".join({time.strftime("%Y-%m-%d", time.gmtime(now + shift)) for shift in (-86_400, 0, 86_400)})
    text = re.sub(rf"(?:{days})[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?", CLOCK, text)

    def if_about_now(number: re.Match[str]) -> str:
        return CLOCK if abs(int(number[1]) - now) < 86_400 else number[0]

    return re.sub(r"(?<!\d)(\d{10})(?:\d{3}){0,3}(?:\.\d+)?(?!\d)", if_about_now, text)


def without_parameters(text: str) -> str:
    """Text that names tests, with the parameters of each left out."""
    return re.sub(r"(::[\w.]+(?:\([\w, ]*\))?)\[.*?\](?=$|[,.:]?(?: |$))", r"\1[...]", text)


def _tidy(message: str) -> str:
    return one_line(uncoloured(message[:2000])) or "no reason given"
