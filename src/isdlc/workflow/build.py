"""A running build, with its workflow, settings and rules as they were frozen at its start."""

from typing import Literal

from msgspec import Struct, field

from isdlc.gates.blocker import Blocker
from isdlc.gates.record import Checkpoints, Hint
from isdlc.phases.definition import Phase, Workflow
from isdlc.phases.machine import position
from isdlc.project.config import Config
from isdlc.project.constitution import Article
from isdlc.project.layout import CACHE

_RED_RUN = ("test-failing", "test-unknown", "run-broken", "run-timeout")


class Approval(Struct, frozen=True):
    what: str
    who: str
    when: str
    why: str
    how: str
    tree: str
    phase: str = ""  # whose work was approved, if it was not a breaker
    documents: str = ""  # their digest


class Strikes(Struct, frozen=True):
    """Counts towards handing over to a person."""

    red_runs: int = 0
    same_failures: int = 0
    last_failure: str = ""
    rejections: int = 0


class Modes(Struct, frozen=True):
    supervised: bool = False
    debate: bool = False
    fan_out: bool = True


def diff_name(part: int) -> str:
    return f"{CACHE}/review{f'-{part}' if part else ''}.diff"


def part_name(part: int) -> str:
    return f"review-parts/{part}.md"


class Build(Struct, frozen=True, kw_only=True):
    type: str
    id: str
    item: str
    title: str
    branch: str
    base_branch: str
    base_commit: str
    start_commit: str = ""  # HEAD when it began, which is past the base for an item that was reopened
    started_at: str
    unattended: bool = False
    modes: Modes = field(default_factory=Modes)
    workflow: Workflow
    settings: Config
    articles: list[Article] = field(default_factory=list)
    checkpoints: Checkpoints
    passed: dict[str, str] = field(default_factory=dict)  # phase -> when
    reused: list[str] = field(default_factory=list)  # passed by an analysis before the build
    step: Literal["", "critic", "refiner", "settled"] = ""  # of a debate
    round: int = 0
    guidance: str = ""  # from `redo`
    blockers: list[Blocker] = field(default_factory=list)  # of the last refusal
    strikes: Strikes = field(default_factory=Strikes)
    waiting: str = ""  # why a person is needed
    awaiting: str = ""  # the phase that they are to approve
    summary: list[str] = field(default_factory=list)  # of that phase
    approvals: list[Approval] = field(default_factory=list)
    criteria: dict[str, str] = field(default_factory=dict)  # as they first passed
    history: list[str] = field(default_factory=list)  # events that the report must tell
    hints: list[Hint] = field(default_factory=list)  # as the reviewer was given them
    for_reviewer: list[str] = field(default_factory=list)
    left_out: str = ""  # names the files that the last gate found to be no part of the work
    how_to_name: str = ""  # what the worker does to have one of those committed
    reviewed_tree: str = ""
    review_parts: int = 0
    seen_red: list[str] = field(default_factory=list)  # named tests, for the board, which runs nothing
    seen_green: list[str] = field(default_factory=list)
    seen_tree: str = ""  # on which those were green

    @property
    def phases(self) -> tuple[Phase, ...]:
        return self.workflow.phases

    @property
    def headline(self) -> str:
        return f"Building {self.id}, {self.item}, at {self.phase.id}."

    @property
    def parts_in_hand(self) -> int:
        return self.review_parts if "review" in self.phase.checks else 0

    @property
    def critique(self) -> str:
        return f"critiques/{self.phase.id}-{self.round}.md"

    @property
    def check_commands(self) -> list[str]:
        required = (command for article in self.articles for command in article.required)
        return [*self.settings.checks.commands, *required, *self.phase.run]

    @property
    def position(self) -> int:
        """The last phase stays in hand until the work is committed."""

        def has_passed(phase: Phase) -> bool:
            return phase.id in self.passed and not ("red" in phase.checks and not self.checkpoints.red)

        return min(position(self.phases, has_passed), len(self.phases) - 1)

    @property
    def phase(self) -> Phase:
        return self.phases[self.position]

    @property
    def state(self) -> Literal["waiting", "blocked", "working"]:
        return "waiting" if self.waiting else "blocked" if self.blockers else "working"

    @property
    def is_red(self) -> bool:
        """The last gate found the suite failing, in a phase that has to make it pass."""
        return self.phase.writes == "code" and any(blocker.code in _RED_RUN for blocker in self.blockers)

    @property
    def has_own_branch(self) -> bool:
        return self.branch != self.base_branch

    @property
    def at_last_phase(self) -> bool:
        return self.position == len(self.phases) - 1
