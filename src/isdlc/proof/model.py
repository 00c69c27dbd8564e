"""What `prove` is given, and what it gives back."""

from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct

from isdlc.project.config import Config, Suite
from isdlc.project.text import counted
from isdlc.project.trees import Trees
from isdlc.runners.results import Run, TestId


class Change(NamedTuple):
    """Git trees."""

    trees: Trees
    base: str
    head: str
    frozen: str | None = None  # the new tests on the old code, as they were when they were seen to fail


class Claim(NamedTuple):
    """What the change's author says of it.

    `any` is a change of which nothing is known. `tests` is a build's tests, before its code. `build` is a build's whole
    work. `merge` has been proven on its branch, and must only break nothing on the base.
    """

    kind: Literal["any", "tests", "build", "merge"] = "any"
    criteria: Mapping[str, Sequence[str]] = MappingProxyType({})  # each with the names of its tests
    already_true: Mapping[str, str] = MappingProxyType({})  # criteria that no test can be red for, with the reason
    declared: Mapping[str, str] = MappingProxyType({})  # names of tests that are meant to change, with the reason
    declared_late: Mapping[str, str] = MappingProxyType({})  # likewise, but only after the tests were frozen
    reason: str = ""  # answers every question
    tolerates_old_failures: bool = True
    # In a try, these and the named tests run first, and their failure is the answer. None is not a try.
    failed_last: Sequence[TestId] | None = None

    @property
    def named(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.criteria.values() for name in names))


class Policy(NamedTuple):
    """The settings at the base."""

    suites: Sequence[Suite]
    test_paths: Sequence[str] = ()
    timeout: float = 1800
    faults: int = 10  # the budget for new tests; edited ones get twice as many
    parallel: bool | None = None  # whether two runs may be made at once. None leaves that to the executor

    @classmethod
    def of(cls, settings: Config) -> "Policy":
        tests = settings.tests
        return cls(settings.all_suites, tests.paths, tests.timeout, tests.faults, tests.parallel)


class Setting(NamedTuple):
    """How a run differs from the usual one."""

    attempt: int = 1  # any other is run afresh
    in_copy: bool = False  # even if the tree is checked out
    withheld: tuple[str, ...] = ()  # files that git does not hold, and that a copy would otherwise be lent
    timeout: float = 0  # in place of the policy's. Running out of it, or breaking, is then a result like any other
    leaving_out: tuple[TestId, ...] = ()  # families that need not run, in the files that are asked for


USUAL = Setting()


class Order(NamedTuple):
    """A run to make."""

    what: str  # for showing progress, and for the report
    tree: str
    only: Collection[TestId] | None = None  # at least these tests. One that has no name stands for its file
    setting: Setting = USUAL


class Executor(Protocol):
    def run(self, tree: str, only: Collection[TestId] | None = None, setting: Setting = USUAL, what: str = "") -> Run:
        """All the tests, or at least these, unless they have been run before. `what` is for showing progress."""

    def run_together(self, orders: Sequence[Order]) -> None:
        """These runs will be asked for. Make them now, side by side, if the suite allows that."""

    def has_run(self, tree: str) -> bool:
        """Whether the result of all its tests is known."""

    def build_output(self) -> dict[str, set[str]]:
        """The generated code that every run is lent, which may be another tree's, with the stems of its files."""


class Finding(Struct, frozen=True, kw_only=True):
    code: str
    level: Literal["blocker", "question", "hint", "unknown"]
    message: str
    fix: str
    path: str | None = None
    line: int | None = None
    witness: str | None = None  # shell commands that show it
    subject: str = ""  # the test or criterion, if a person may waive the finding
    before: str = ""  # the lines of the test that have changed, as they were
    after: str = ""
    answer: str = ""  # the reason on the record, for a question that has one
    declared_as: str = ""  # the name under which that reason was given


class Seen(NamedTuple):
    """What the runs showed of a named test."""

    red: bool
    green: bool
    by_exit_code: bool  # of a whole command; the test itself was not seen
    ran_red: bool  # it ran and failed, as against not loading


class Strength(NamedTuple):
    caught: int
    planted: int  # those that compiled
    budget: int

    def __str__(self) -> str:
        planted = counted(self.planted, "planted fault")
        return f"The new tests caught {self.caught} of {planted} (the budget is {self.budget})."


class Proof(NamedTuple):
    findings: list[Finding]
    answered: list[Finding]  # changed expectations for which there is a reason
    runs: list[tuple[str, Run]]  # each with what it was of
    notes: list[str]  # what was not proven
    new_behaviour: list[TestId]  # the tests that fail on the old code and pass on the new
    named: dict[str, Seen]
    strength: Strength | None  # None if no fault could be planted in the changed lines
    tolerated: list[str]  # the tests and files that fail on the base too
    gone: dict[str, list[str]]  # for each declared name, the tests under it that no longer run
    red: Run | None  # of a build's tests on the old code
    failing: list[TestId]  # the families that newly fail

    @property
    def verdict(self) -> Literal["holds", "refuted", "question", "unknown"]:
        levels = {finding.level for finding in self.findings}
        if "blocker" in levels:
            return "refuted"
        if "unknown" in levels:
            return "unknown"
        return "question" if "question" in levels else "holds"
