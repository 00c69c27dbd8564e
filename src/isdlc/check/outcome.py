"""What `check` found, in the form that every format is made from."""

from typing import Literal

from msgspec import Struct, field

from isdlc.proof.model import Finding

Verdict = Literal["holds", "refuted", "question", "unknown"]


class RunSummary(Struct):
    what: str
    tree: str
    selection: int | None  # how many tests were asked for; None is all
    seconds: float
    counts: dict[str, int]


class Outcome(Struct, kw_only=True):
    verdict: Verdict
    summary: str
    base: str = ""  # a commit
    findings: list[Finding] = field(default_factory=list)
    answered: list[Finding] = field(default_factory=list)  # changed expectations, each with its reason
    proven: list[str] = field(default_factory=list)
    not_proven: list[str] = field(default_factory=list)
    runs: list[RunSummary] = field(default_factory=list)
    omitted: int = 0  # findings for which there was no room
    all_findings: str = ""  # the file that has those too
    prefix: str = ""  # the project's folder in its repository, from which paths are given

    @property
    def omission(self) -> str:
        return f"{self.omitted} more are in {self.all_findings}." if self.omitted else ""


def place_of(finding: Finding) -> str:
    return ":".join(map(str, filter(None, [finding.path, finding.path and finding.line])))


def changed_lines(finding: Finding) -> list[str]:
    """As a diff shows them."""
    return [
        *(f"- {line}" for line in finding.before.splitlines()),
        *(f"+ {line}" for line in finding.after.splitlines()),
    ]
