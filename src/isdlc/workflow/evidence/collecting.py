"""Gathers the evidence from what the gates have seen."""

from typing import Any

from msgspec.structs import replace

from isdlc.gates.artifacts import hints, review
from isdlc.gates.artifacts.requirements import texts_of
from isdlc.gates.artifacts.strategy import strategy_of
from isdlc.gates.code.tests import changed_expectations, proof_of_work
from isdlc.gates.subject import Subject
from isdlc.project.text import now
from isdlc.runners.results import Run
from isdlc.workflow.build import Build
from isdlc.workflow.evidence.attention import attention
from isdlc.workflow.evidence.record import Evidence, Proof, Seen, Trace


def traces(subject: Subject) -> list[Trace]:
    named = strategy_of(subject).tests

    def proof(name: str) -> Proof:
        seen = proof_of_work(subject).named[name]
        return Proof(name, seen.red and subject.has("red"), seen.green, seen.by_exit_code)

    return [Trace(name, text, list(map(proof, named.get(name, [])))) for name, text in texts_of(subject).items()]


def findings_of(subject: Subject) -> list[str]:
    return [f"{severity}: {text}" for severity, text in (review.findings(subject) if subject.has("review") else [])]


def collect(build: Build, subject: Subject, commit: str, costs: dict[str, Any]) -> Evidence:
    work, marks = subject.code, build.checkpoints
    runs = {
        "baseline": work.run(marks.base),
        "red": marks.red and proof_of_work(subject).red,
        "green": work.run(work.head),
    }
    return Evidence(
        type=build.type,
        commit=commit,
        id=build.id,
        item=build.item,
        title=build.title,
        branch=build.branch,
        base_branch=build.base_branch,
        base_commit=build.base_commit,
        tree=work.head,
        finished_at=now(),
        attention=[work.published(note) for note in attention(build, subject)],
        criteria=traces(subject),
        runs={name: _seen(run) for name, run in runs.items() if run},
        checks=subject.measured,
        reviewed=subject.has("review"),
        findings=findings_of(subject),
        files=work.changes,
        changed_expectations=changed_expectations(subject),
        waivers=[replace(waiver, subject=work.published(waiver.subject)) for waiver in marks.waivers],
        approvals=build.approvals,
        phases=build.passed | {build.phase.id: now()},
        costs=costs,
        suites=build.settings.all_suites,
        quality=build.settings.checks,
        strength=subject.strength,
        hints=hints.answered(subject, build.hints) if subject.has("review") else hints.for_review(subject.hints),
    )


def _seen(run: Run) -> Seen:
    return Seen(
        run.tree,
        run.at,
        run.exit_code,
        run.seconds,
        None if len(run.exit_code_only) == len(run.tests) > 0 else run.counts(),
    )
