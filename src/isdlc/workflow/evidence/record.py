"""`evidence.json`: what the engine saw, from each criterion to its tests, red and green."""

from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from isdlc.gates.record import Hint, Waiver
from isdlc.phases.definition import Workflow
from isdlc.project import records
from isdlc.project.config import Checks, Suite
from isdlc.project.files import read_text
from isdlc.project.layout import EVIDENCE, Project
from isdlc.project.quoting import shell_word
from isdlc.workflow.build import Approval


class Seen(Struct):
    tree: str
    at: str
    exit_code: int
    seconds: float
    counts: dict[str, int] | None  # None without a report


class Proof(Struct):
    test: str
    red: bool
    green: bool
    by_exit_code: bool = False  # of a whole command; the test itself was not seen


class Trace(Struct):
    id: str
    text: str
    tests: list[Proof]


class Evidence(Struct, kw_only=True):
    version: int = 1
    type: str
    id: str
    item: str
    title: str
    branch: str
    base_branch: str
    base_commit: str
    commit: str
    tree: str
    finished_at: str
    attention: list[str]
    criteria: list[Trace]
    runs: dict[str, Seen]
    checks: dict[str, str]
    reviewed: bool
    findings: list[str]
    files: dict[str, str]
    changed_expectations: dict[str, str]
    waivers: list[Waiver]
    approvals: list[Approval]
    phases: dict[str, str]
    costs: dict[str, Any]
    suites: list[Suite]
    quality: Checks
    strength: str = ""
    hints: list[Hint] = field(default_factory=list)

    @property
    def has_own_branch(self) -> bool:
        return self.branch != self.base_branch

    @property
    def how_to_prove_again(self) -> str:
        if not self.has_own_branch:  # nothing tells its work from what came after
            return "undo what has changed since, and build that as an item of its own"
        return f"run `isdlc reopen {shell_word(self.item)}`, then `isdlc build {shell_word(self.item)}`"

    def trimmed(self, workflow: Workflow) -> Workflow:
        """Without the phases that this build was free to leave out, and did."""
        return replace(workflow, phases=tuple(one for one in workflow.phases if one.light or one.id in self.phases))


def read_evidence(project: Project, slug: str) -> Evidence:
    """Raises OSError, or one of `records.MALFORMED`."""
    return records.decode(read_text(project.item_dir(slug) / EVIDENCE), Evidence)
