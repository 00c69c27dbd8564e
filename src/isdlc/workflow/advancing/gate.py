"""A build's gate: the checks of every phase so far, against the tree as it is now."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from isdlc.gates.blocker import Blocker
from isdlc.gates.runs.ledger import RESULTS, Ledger, NeedsRun, Role
from isdlc.gates.subject import Subject
from isdlc.gates.work import Work
from isdlc.phases.definition import Phase
from isdlc.phases.gate import check_phase, subject_of
from isdlc.project.layout import Project
from isdlc.project.locks import locked
from isdlc.project.text import some
from isdlc.workflow.advancing.detached import CAN_DETACH, run_detached
from isdlc.workflow.advancing.last_verdict import Finding, forget_verdict
from isdlc.workflow.advancing.reviewing import merge_parts
from isdlc.workflow.advancing.upstream import follow_upstream
from isdlc.workflow.branch import require_branch
from isdlc.workflow.build import Build

_LONG_SECONDS = 10


class Verdict(NamedTuple):
    subject: Subject
    blockers: list[Blocker]
    failed: Phase  # the earliest whose checks do not hold; after a pass, the last that was checked

    @property
    def finding(self) -> Finding:
        return Finding(self.blockers, self.failed.id, self.subject.attention, self.subject.code.ledger.is_conclusive)


def ready_for_gate(project: Project, build: Build) -> Build:
    """The build as a gate must see it: on its branch, and measured from the newest base that was merged in."""
    require_branch(project, build)
    return follow_upstream(project, build)


def run_gate(project: Project, build: Build, rerun: bool = False, passed: Verdict | None = None) -> Verdict:
    """`passed` is a verdict that this very command has reached. A long suite runs in a process of its own."""
    forget_verdict(project)
    if not CAN_DETACH or build.checkpoints.seconds < _LONG_SECONDS:
        return judge(project, build, rerun, passed=passed)
    project.tell("waiting for any test run that is under way")
    with suppress(NeedsRun):
        return judge(project, build, rerun, "asking", passed)
    run_detached(project, "gate", rerun)
    return judge(project, build)


def judge(
    project: Project, build: Build, rerun: bool = False, role: Role = "", passed: Verdict | None = None
) -> Verdict:
    with locked(project, "tests", wait=None):
        for earlier in (passed, None):
            ledger = Ledger(project.cache() / RESULTS, rerun, role)
            tree = earlier.subject.code.tree if earlier else None
            work = Work(project, build.settings, build.checkpoints, ledger, tree, on_disk=True)
            subject = subject_of(project, build.item, build.workflow, work, build.articles)
            verdict = _check(build, subject, earlier)
            moved = work.trees.changes(work.tree, work.snapshot()) if work.ran_in_place else {}
            if not moved:
                return verdict
            work.ledger.forget(work.tree)
    blocker = Blocker(
        "tree-unstable",
        f"These changed while the tests ran, twice over: {some(moved)}.",
        "If the tests write them, add them to .gitignore or write them to a temporary folder.",
    )
    return verdict._replace(blockers=[blocker])


def _check(build: Build, subject: Subject, passed: Verdict | None) -> Verdict:
    phases = build.phases[: build.position + 1]
    if early := out_of_phase(phases, subject.code) or (merge_parts(build, subject) if build.parts_in_hand else []):
        return Verdict(subject, early, build.phase)
    if passed:
        subject.attention, subject.measured = [*passed.subject.attention], {**passed.subject.measured}
    return check_phases(subject, phases[phases.index(passed.failed) + 1 if passed else 0 :])


def check_phases(subject: Subject, phases: Sequence[Phase]) -> Verdict:
    for phase in phases:
        if blockers := check_phase(subject, phase):
            return Verdict(subject, blockers, phase)
    return Verdict(subject, [], phases[-1])


def out_of_phase(phases: Sequence[Phase], work: Work) -> list[Blocker]:
    """Until a phase may write code, the code stays as it was."""
    early = [] if any(phase.writes == "code" for phase in phases) else work.code_changed(work.checkpoints.start)
    if not early:
        return []
    before_red = "red" in phases[-1].checks
    when = "before any test was seen red" if before_red else "in a phase that changes none"
    blocker = Blocker(
        "no-red" if before_red else "out-of-phase",
        f"The code changed {when}: {some(early)}.",
        "Put those back as they were, and delete or ignore new ones. If they are test files, "
        "add them to tests.paths in the config, then cancel and build again.",
    )
    return [blocker]
