"""A running build, with its workflow, settings and rules as they were frozen at its start."""

from msgspec import Struct, field

from isdlc.gates.blocker import Blocker
from isdlc.gates.record import Checkpoints
from isdlc.phases.definition import Phase
from isdlc.project.config import Config
from isdlc.project.constitution import Article

_RED_RUN = ("test-failing", "run-broken", "run-timeout")


class Approval(Struct, frozen=True):
    what: str
    who: str
    when: str
    why: str
    how: str
    tree: str


class Strikes(Struct, frozen=True):
    """Counts towards handing over to a person."""

    red_runs: int = 0
    same_failures: int = 0
    last_failure: str = ""
    rejections: int = 0


class Build(Struct, frozen=True, kw_only=True):
    type: str
    id: str
    item: str
    title: str
    branch: str
    base_branch: str
    base_commit: str
    started_at: str
    unattended: bool
    phases: tuple[Phase, ...]
    settings: Config
    articles: list[Article]
    checkpoints: Checkpoints
    passed: dict[str, str] = field(default_factory=dict)  # phase -> when
    blockers: list[Blocker] = field(default_factory=list)  # of the last refusal
    strikes: Strikes = field(default_factory=Strikes)
    waiting: str = ""  # why a person is needed
    approvals: list[Approval] = field(default_factory=list)
    criteria: dict[str, str] = field(default_factory=dict)  # as they first passed
    history: list[str] = field(default_factory=list)  # events that the report must tell
    for_reviewer: list[str] = field(default_factory=list)
    reviewed_tree: str = ""

    @property
    def position(self) -> int:
        """Computed from what has passed, so that editing a phase's name into the state moves nothing."""
        for index, phase in enumerate(self.phases):
            if phase.id not in self.passed or ("red" in phase.checks and not self.checkpoints.red):
                return index
        return len(self.phases) - 1

    @property
    def phase(self) -> Phase:
        return self.phases[self.position]

    @property
    def is_red(self) -> bool:
        """The last gate found the suite failing, in a phase that has to make it pass."""
        return self.phase.writes == "code" and any(blocker.code in _RED_RUN for blocker in self.blockers)

    @property
    def at_last_phase(self) -> bool:
        return self.position == len(self.phases) - 1
