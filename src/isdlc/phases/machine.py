"""How work moves through a workflow's phases. An analysis and a build both go by this."""

from collections.abc import Callable, Sequence
from typing import Protocol

from isdlc.gates.blocker import Blocker
from isdlc.phases.definition import Phase


class Progress(Protocol):
    """One item's way through its phases."""

    @property
    def phase(self) -> Phase | None:
        """The one in hand, if any is left."""

    @property
    def is_held(self) -> bool:
        """Whether a worker or a person must act before the engine tries a gate by itself."""

    def run_gate(self, phase: Phase) -> list[Blocker]: ...

    def refuse(self, blockers: list[Blocker]) -> None: ...

    def clear(self, phase: Phase) -> bool:
        """Whether a phase whose gate has passed is through. A debate or an approval may still be due."""

    def complete(self, phase: Phase) -> None: ...


def position(phases: Sequence[Phase], has_passed: Callable[[Phase], bool]) -> int:
    """The index of the phase in hand. It is computed, so that writing a phase's name somewhere moves nothing."""
    return next((index for index, phase in enumerate(phases) if not has_passed(phase)), len(phases))


def advance(progress: Progress) -> bool:
    """Try the phase in hand, and then the automatic ones that follow. Returns whether that first one is through."""
    is_through = try_phase(progress)
    if is_through:
        pass_automatic(progress)
    return is_through


def pass_automatic(progress: Progress) -> int:
    """Try the phases that may need no worker, up to the first that does not pass. Returns how many did."""
    passed = 0
    while progress.phase and progress.phase.auto and not progress.is_held and try_phase(progress):
        passed += 1
    return passed


def try_phase(progress: Progress) -> bool:
    phase = progress.phase
    if not phase:
        return False
    if blockers := progress.run_gate(phase):
        progress.refuse(blockers)
        return False
    if not progress.clear(phase):
        return False
    progress.complete(phase)
    return True
