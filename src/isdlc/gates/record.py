"""What a build remembers for its gates. Results are not here: they follow from these trees."""

import time
from collections.abc import Iterable
from typing import Self

from msgspec import Struct, field

from isdlc.runners.results import TestId

# A test that goes or changes is found under one code before the code is written, and may be under another after.
_CHANGED_TEST = ("expectation-changed", "test-lost", "test-weakened")


class Waiver(Struct, frozen=True):
    code: str
    subject: str
    who: str
    when: str
    why: str
    how: str
    tree: str

    @property
    def is_whole(self) -> bool:
        """`waive` records nothing without a subject, a person and a reason."""
        return all(part.strip() for part in (self.code, self.subject, self.who, self.when, self.why))

    def __str__(self) -> str:
        return f"Waived by {self.who}: {self.code} for {self.subject}. Reason: {self.why}"


class Hint(Struct, frozen=True):
    """Something in the change that the reviewer must look at."""

    code: str
    place: str  # path:line
    message: str
    answer: str = ""


class Declarations(Struct, frozen=True):
    """What the test strategy declared by the time that its tests were seen red."""

    changed: dict[str, str] = field(default_factory=dict)  # existing test -> the criterion that changes it
    already_true: dict[str, str] = field(default_factory=dict)  # criterion -> why no test can be red for it


class Proven(Struct, frozen=True):
    """Digests of the criteria and of their tests, as they were when those last passed the gate together."""

    criteria: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)


class Checkpoints(Struct):
    base: str  # the tree before the work
    start: str  # the tree when this pass through the phases began
    started_at: float
    seconds: float  # that the baseline run took
    left_alone: list[str]  # not the worker's: untracked before the build, or edited in a phase that edits no such file
    ignored: list[str]
    red: str | None = None
    declared: Declarations = field(default_factory=Declarations)
    waivers: list[Waiver] = field(default_factory=list)
    tolerates_old_failures: bool = True
    rewritten: dict[str, str] = field(default_factory=dict)  # tracked files, with a digest as the baseline left them
    set_up: dict[str, str] = field(default_factory=dict)  # a digest of each file of settings and rules
    declared_before: list[str] = field(default_factory=list)  # by an earlier build of the item, and perhaps gone
    proven: Proven = field(default_factory=Proven)
    told_of_survivors: bool = False  # the worker has been sent the planted faults that its tests miss
    awaits_baseline: bool = False  # it was still running when the build began
    failed_last: list[TestId] = field(default_factory=list)  # in the last try, so they run first in the next

    def waives(self, code: str, *subjects: str) -> bool:
        codes = _CHANGED_TEST if code in _CHANGED_TEST else (code,)
        return any(one.is_whole and one.code in codes and one.subject in subjects for one in self.waivers)

    @classmethod
    def at(cls, base: str, left_alone: Iterable[str] = ()) -> Self:
        """Before anything has been run or changed."""
        return cls(base, base, time.time(), 0, list(left_alone), [])
