"""What a build remembers for its gates. Results are not here: they follow from these trees."""

import time
from collections.abc import Iterable
from typing import Self

from msgspec import Struct, field


class Waiver(Struct, frozen=True):
    code: str
    subject: str
    who: str
    when: str
    why: str
    how: str
    tree: str

    def __str__(self) -> str:
        return f"Waived by {self.who}: {self.code} for {self.subject}. Reason: {self.why}"


class Declarations(Struct, frozen=True):
    """What the test strategy declared by the time that its tests were seen red."""

    changed: dict[str, str] = field(default_factory=dict)  # existing test -> the criterion that changes it
    already_true: dict[str, str] = field(default_factory=dict)  # criterion -> why no test can be red for it


class Checkpoints(Struct):
    base: str  # the tree before the work
    start: str  # the tree when this pass through the phases began
    started_at: float
    seconds: float  # that the baseline run took
    left_alone: list[str]  # untracked before the build, or written by the baseline run
    ignored: list[str]
    red: str | None = None
    declared: Declarations = field(default_factory=Declarations)
    waivers: list[Waiver] = field(default_factory=list)
    tolerates_old_failures: bool = True

    @classmethod
    def at(cls, base: str, left_alone: Iterable[str] = ()) -> Self:
        """Before anything has been run or changed."""
        return cls(base, base, time.time(), 0, list(left_alone), [])
