"""A build's gate: the checks of every phase so far, against the tree as it is now."""

from typing import NamedTuple

from isdlc.gates.blocker import Blocker
from isdlc.gates.checks import run_checks
from isdlc.gates.subject import Subject
from isdlc.gates.work import Work
from isdlc.phases.briefs import placeholders
from isdlc.phases.definition import Phase
from isdlc.project.files import locked
from isdlc.project.layout import Project
from isdlc.project.text import some
from isdlc.workflow.branch import require_branch
from isdlc.workflow.build import Build


class Verdict(NamedTuple):
    subject: Subject
    blockers: list[Blocker]
    failed: Phase  # the earliest whose checks do not hold


def run_gate(project: Project, build: Build, rerun: bool = False) -> Verdict:
    require_branch(project, build)
    blanks = placeholders(project, build.phases)
    with locked(project, "tests", wait=None):
        for _ in range(2):
            work = Work(project, build.settings, build.checkpoints, rerun)
            verdict = _judge(build, Subject(project, build.item, blanks, work))
            moved = work.trees.changes(work.tree, work.snapshot()) if work.ran_in_place else {}
            if not moved:
                return verdict
            work.forget(work.tree)
    blocker = Blocker(
        "tree-unstable",
        f"These changed while the tests ran, twice over: {some(moved)}.",
        "If the tests write them, add them to .gitignore or write them to a temporary folder.",
    )
    return verdict._replace(blockers=[blocker])


def _judge(build: Build, subject: Subject) -> Verdict:
    if blocker := _out_of_phase(build, subject.code):
        return Verdict(subject, [blocker], build.phase)
    for phase in build.phases[: build.position + 1]:
        if blockers := run_checks(subject, phase.checks):
            return Verdict(subject, blockers, phase)
    return Verdict(subject, [], build.phase)


def _out_of_phase(build: Build, work: Work) -> Blocker | None:
    """Until the tests are seen red, the code stays as it was."""
    if any(phase.writes == "code" for phase in build.phases[: build.position + 1]):
        return None
    early = [path for path in work.changes_since(build.checkpoints.start) if not work.belongs_with_tests(path)]
    if not early:
        return None
    return Blocker(
        "no-red" if "red" in build.phase.checks else "out-of-phase",
        f"The code changed before any test was seen red: {some(early)}.",
        "Put those back as they were; they belong in the implementation phase. "
        "If they are test files, add them to tests.paths in the config, then cancel and build again.",
    )
