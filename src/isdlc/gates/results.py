"""One run of the suite, and how a test's name finds its results."""

import re
from functools import cached_property
from typing import Literal

from msgspec import Struct, field

Outcome = Literal["passed", "failed", "skipped"]


class Report(Struct):
    tests: dict[str, Outcome] = field(default_factory=dict)
    unloaded: dict[str, str] = field(default_factory=dict)  # test file -> why it did not load
    messages: dict[str, str] = field(default_factory=dict)  # failed test -> why


class Run(Struct, dict=True):
    tree: str
    at: str
    exit_code: int
    timed_out: bool
    seconds: float
    output: str
    report: Report | None

    @property
    def tests(self) -> dict[str, Outcome]:
        return self.report.tests if self.report else {}

    @property
    def unloaded(self) -> dict[str, str]:
        return self.report.unloaded if self.report else {}

    @cached_property
    def failures(self) -> dict[str, str]:
        """Failed tests and files that did not load, each with the reason."""
        return self.unloaded | (self.report.messages if self.report else {})

    @cached_property
    def families(self) -> dict[str, list[str]]:
        """Each test function with its parametrised cases."""
        families: dict[str, list[str]] = {}
        for test in self.tests:
            families.setdefault(family(test), []).append(test)
        return families

    def named(self, name: str) -> list[str]:
        last = re.split(r"::|[./]", family(name))[-1]
        return [test for test in self.tests if last in test and names(name, test)]

    def unloaded_file_of(self, name: str) -> str | None:
        return next((path for path in self.unloaded if names(path, name)), None)

    def counts(self) -> dict[str, int]:
        outcomes = list(self.tests.values())
        counts: dict[str, int] = {kind: outcomes.count(kind) for kind in ("passed", "failed", "skipped")}
        return counts | {"unloaded": len(self.unloaded)}


def family(test: str) -> str:
    return test.partition("[")[0]


def file_of(test: str) -> str:
    return test.partition("::")[0]


def names(name: str, test: str) -> bool:
    """Whether `name` means this test, or its function, class or file, with any leading part left out."""
    if "[" in name and name.partition("[")[2] != test.partition("[")[2]:
        return False
    return _dotted(name) in _dotted(test)


def _dotted(test: str) -> str:
    plain = re.sub(r"\.py(?=::|$)", "", family(test).removeprefix("./").removesuffix("()"))
    return "." + re.sub(r"::|[/\\]", ".", plain).strip(".") + "."
