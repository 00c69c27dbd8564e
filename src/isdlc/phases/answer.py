"""What the engine says to every request about work in hand."""

from typing import Literal

from msgspec import Struct, field

from isdlc.gates.blocker import Blocker

State = Literal["idle", "working", "blocked", "waiting", "done"]


class Answer(Struct, frozen=True, kw_only=True):
    item: str | None = None
    state: State
    phase: str | None = None
    step: str | None = None
    summary: str
    blockers: list[Blocker] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    brief: str | None = None
    writable: list[str] = field(default_factory=list)  # gitignore patterns, with the brief
    commands: list[str] = field(default_factory=list)  # what the worker needs to run, with the brief
    parts: list[str] = field(default_factory=list)  # briefs to be done side by side, in place of the one
    awaiting: str | None = None  # the phase whose work waits for approval
    branch: str | None = None
    phases: dict[str, bool] = field(default_factory=dict)  # each, and whether it has passed
    worktree: str | None = None
    builds: list[dict[str, str]] = field(default_factory=list)  # in other worktrees
    next: str
