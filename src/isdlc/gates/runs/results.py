"""One run of the suite, and how a test's name finds its results."""

import re
from functools import cached_property
from typing import Literal

from msgspec import Struct, field

from isdlc.gates.blocker import Blocker
from isdlc.project.text import one_line, uncoloured

Outcome = Literal["passed", "failed", "skipped"]
EVERYTHING = "."  # as the name of what did not load
_WORST_FIRST = ("failed", "skipped", "passed")
_SEPARATOR = r"::| > |#(?=\w+$)"


class Report(Struct, kw_only=True):
    tests: dict[str, Outcome] = field(default_factory=dict)
    unloaded: dict[str, str] = field(default_factory=dict)  # file or folder -> why it did not load or compile
    messages: dict[str, str] = field(default_factory=dict)  # failed test -> why

    def add(self, test: str, outcome: Outcome | Literal["unloaded"], reason: str = "") -> None:
        reason = reason and one_line(uncoloured(reason[:2000]))
        if outcome == "unloaded":
            self.unloaded.setdefault(test, reason or "no reason given")
            return
        if test in self.tests:  # listed twice, as when it passes and then fails in its teardown
            outcome = min(outcome, self.tests[test], key=_WORST_FIRST.index)
        self.tests[test] = outcome
        if outcome == "failed":
            self.messages.setdefault(test, reason or "no reason given")


class Run(Report, dict=True, kw_only=True):
    tree: str
    at: str
    exit_code: int = 0
    seconds: float = 0
    fault: Blocker | None = None  # why it is no evidence either way
    blind: list[str] = field(default_factory=list)  # commands with no report, each counted as one test
    flaky: list[str] = field(default_factory=list)
    retried: bool = False

    @cached_property
    def failures(self) -> dict[str, str]:
        """Failed tests and what did not load, each with the reason."""
        return self.unloaded | self.messages

    @cached_property
    def families(self) -> dict[str, list[str]]:
        """Each test function with its parametrised cases."""
        families: dict[str, list[str]] = {}
        for test in self.tests:
            families.setdefault(family(test), []).append(test)
        return families

    def failing_since(self, baseline: "Run") -> list[str]:
        """A failure is tolerated if it was there before, and a report tells it apart from new ones."""
        return [test for test in self.failures if test not in baseline.failures or test in self.blind]

    def named(self, name: str) -> list[str]:
        word = max(re.findall(r"\w+", leaf(name)), key=len, default="")
        return [test for test in self.tests if word in test and names(name, test)]

    def unloaded_place_of(self, name: str) -> str | None:
        return next((place for place in self.unloaded if place == EVERYTHING or names(place, name)), None)

    def counts(self) -> dict[str, int]:
        outcomes = list(self.tests.values())
        counts: dict[str, int] = {kind: outcomes.count(kind) for kind in ("passed", "failed", "skipped")}
        return counts | {"unloaded": len(self.unloaded)}


def family(test: str) -> str:
    """Without its parameters. A bracket after a space or a slash is part of a title or a path."""
    return re.sub(r"(?s)(?<=[\w)])\[.*\]$", "", test) if test.endswith("]") else test


def without_parameters(text: str) -> str:
    """Text that names tests, with the parameters of each left out."""
    return re.sub(r"(::[\w.]+(?:\([\w, ]*\))?)\[.*?\](?=$|[,.:]?(?: |$))", r"\1[...]", text)


def file_of(test: str) -> str:
    return test.partition("::")[0]


def leaf(test: str) -> str:
    """The name as it stands in the test's source."""
    last = re.split(_SEPARATOR, family(test))[-1]
    return last if " " in last else _dotted(last).strip(".").rpartition(".")[2]


def names(name: str, test: str) -> bool:
    """Whether `name` means this test or a group that holds it. It may leave out leading parts and groups."""
    if family(name) != name and name[len(family(name)) :] != test[len(family(test)) :]:
        return False
    whole, at = "".join(_dotted(part)[:-1] for part in family(test).split("::")) + ".", 0
    for part in re.split(_SEPARATOR, family(name)):
        if (found := whole.find(_dotted(part), at)) < 0:
            return False
        at = found + len(_dotted(part)) - 1
    return True


def _dotted(part: str) -> str:
    plain = re.sub(r"\.(?:py|java|kt)$|(?<=\w)\([\w, ]*\)$", "", part.strip().removeprefix("./"))
    return "." + re.sub(r"[/\\$]", ".", plain).strip(".") + "."
