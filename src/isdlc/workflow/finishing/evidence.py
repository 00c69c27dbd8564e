"""`evidence.json`: what the engine saw, from each criterion to its tests, red and green."""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from isdlc.gates.artifacts import review
from isdlc.gates.artifacts.requirements import criteria_of
from isdlc.gates.artifacts.strategy import strategy_of
from isdlc.gates.code import red
from isdlc.gates.record import Waiver
from isdlc.gates.runs.results import Run
from isdlc.gates.subject import Subject
from isdlc.phases.definition import Workflow
from isdlc.project.config import Checks, Suite
from isdlc.project.files import read_text
from isdlc.project.layout import EVIDENCE, Project
from isdlc.project.quoting import shell_word
from isdlc.project.text import now
from isdlc.workflow.build import Approval, Build
from isdlc.workflow.finishing.attention import attention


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
    """Raises OSError or msgspec.DecodeError."""
    return msgspec.json.decode(read_text(project.item_dir(slug) / EVIDENCE), type=Evidence)


def seen_red(subject: Subject, name: str) -> bool:
    return subject.has("red") and red.state_of(subject.code, red.red_run(subject.code, name), name) in red.RED


def seen_green(subject: Subject, name: str) -> bool:
    return red.state_of(subject.code, subject.code.run(subject.code.tree), name) == "passed"


def traces(subject: Subject) -> list[Trace]:
    named = strategy_of(subject).tests

    def proof(name: str) -> Proof:
        unseen = not subject.code.run(subject.code.tree).named(name)
        return Proof(name, seen_red(subject, name), seen_green(subject, name), unseen)

    return [Trace(name, text, list(map(proof, named.get(name, [])))) for name, text in criteria_of(subject)]


def collect(build: Build, subject: Subject, commit: str, costs: dict[str, Any]) -> Evidence:
    work, marks = subject.code, build.checkpoints
    trees = {"baseline": marks.base, "red": marks.red, "green": work.tree}
    return Evidence(
        type=build.type,
        commit=commit,
        id=build.id,
        item=build.item,
        title=build.title,
        branch=build.branch,
        base_branch=build.base_branch,
        base_commit=build.base_commit,
        tree=work.tree,
        finished_at=now(),
        attention=attention(build, subject),
        criteria=traces(subject),
        runs={name: _seen(work.run(tree)) for name, tree in trees.items() if tree},
        checks=subject.measured,
        reviewed=subject.has("review"),
        findings=[
            f"{severity}: {text}" for severity, text in (review.findings(subject) if subject.has("review") else [])
        ],
        files=work.changes_since(marks.base),
        changed_expectations=marks.declared.changed,
        waivers=marks.waivers,
        approvals=build.approvals,
        phases=build.passed | {build.phase.id: now()},
        costs=costs,
        suites=build.settings.all_suites,
        quality=build.settings.checks,
    )


def _seen(run: Run) -> Seen:
    return Seen(
        run.tree, run.at, run.exit_code, run.seconds, None if len(run.blind) == len(run.tests) > 0 else run.counts()
    )
