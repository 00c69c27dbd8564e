"""How far an item is proven, for showing. It runs nothing: only what a gate has seen is known."""

from contextlib import suppress
from typing import NamedTuple

from isdlc.gates.artifacts.impact import planned
from isdlc.gates.artifacts.requirements import Criterion, criteria_of
from isdlc.gates.artifacts.strategy import strategy_of
from isdlc.gates.subject import Unreadable
from isdlc.phases.definition import Workflow, load_workflow
from isdlc.phases.gate import subject_of
from isdlc.project import records
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.project.trees import Trees
from isdlc.project.uncommitted import uncommitted
from isdlc.workflow.build import Build
from isdlc.workflow.commit.selection import select
from isdlc.workflow.evidence.record import Proof, Trace, read_evidence


class Proven(NamedTuple):
    workflow: Workflow
    passed: dict[str, str]  # phase -> when
    criteria: list[Trace]
    planned: list[str]
    changed: dict[str, str] | None  # None before any build
    waivers: list[str]
    attention: list[str]


def proven(project: Project, slug: str, build: Build | None, finished: bool) -> Proven:
    evidence = None
    with suppress(OSError, Refusal, *records.MALFORMED):
        evidence = read_evidence(project, slug) if finished else None
    workflow = build.workflow if build else load_workflow(project, evidence.type if evidence else "feature")
    subject = subject_of(project, slug, workflow)
    plan: list[str] = []
    criteria: list[Criterion] = []
    named: dict[str, list[str]] = {}
    with suppress(Unreadable):
        criteria = criteria_of(subject)
        named = strategy_of(subject).tests
    with suppress(Unreadable):
        plan = list(planned(subject))
    if evidence:
        waivers = list(map(str, evidence.waivers))
        rest = [note for note in evidence.attention if note not in waivers]
        return Proven(workflow, evidence.phases, evidence.criteria, plan, evidence.files, waivers, rest)

    tree = None
    if build and not (now := uncommitted(project.root)).conflicted:
        tree = select(build, subject, now).tree
    red = build.seen_red if build else []
    green = build.seen_green if build and build.seen_tree == tree else []
    traces = [
        Trace(one.id, one.text, [Proof(name, name in red, name in green) for name in named.get(one.id, [])])
        for one in criteria
    ]
    if not (build and tree):
        return Proven(workflow, {}, traces, plan, None, [], [])
    changed = Trees(project.root).changes(build.checkpoints.base, tree)
    waivers = list(map(str, build.checkpoints.waivers))
    return Proven(workflow, build.passed, traces, plan, changed, waivers, build.history)
