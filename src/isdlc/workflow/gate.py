"""A build's gate: the checks of every phase so far, against the tree as it is now."""

from collections.abc import Sequence
from typing import NamedTuple

from isdlc.gates.artifacts.hints import check_answers
from isdlc.gates.blocker import NOT_YOURS, Blocker, write_overflow
from isdlc.gates.subject import Subject
from isdlc.gates.work import Work
from isdlc.phases.definition import Phase
from isdlc.phases.gate import check_phase, subject_of
from isdlc.project.layout import RUNS, Project
from isdlc.project.locks import locked
from isdlc.project.quoting import shell_word
from isdlc.project.set_up import set_up_digests
from isdlc.project.text import some
from isdlc.project.trees import Trees
from isdlc.project.uncommitted import uncommitted
from isdlc.proof.executor import Checkout
from isdlc.proof.storage import Storage
from isdlc.workflow.branches.own import cannot, require_branch
from isdlc.workflow.branches.upstream import follow_upstream
from isdlc.workflow.build import Build
from isdlc.workflow.commit.checkout import check_submodules, half_done
from isdlc.workflow.commit.history import check_history
from isdlc.workflow.commit.selection import Selection, select
from isdlc.workflow.review import merge_parts, stale_review

_LONG_SECONDS = 10  # a suite that takes this long runs in a process of its own, and so outlasts a shell's time-out


class Verdict(NamedTuple):
    subject: Subject
    blockers: list[Blocker]
    failed: Phase  # the earliest whose checks do not hold; after a pass, the last that was checked
    selection: Selection | None = None  # there is none while git is in the middle of a merge


def ready_for_gate(project: Project, build: Build) -> Build:
    """The build as a gate must see it: on its branch, and measured from the newest base that was merged in."""
    require_branch(project, build)
    return follow_upstream(project, build)


def run_gate(project: Project, build: Build, rerun: bool = False, passed: Verdict | None = None) -> Verdict:
    """`passed` is a verdict that this very command has reached, whose phases need not be checked again."""
    with locked(project, "tests", wait=None):
        subject = documents_of(project, build)
        now = uncommitted(project.root)
        if blocker := half_done(project.root, now):
            return Verdict(subject, [blocker], build.phase)
        selection = passed.selection if passed and passed.selection else select(build, subject, now)
        # If the checkout changes while the tests run in it, the gate is run once more.
        for earlier in (passed, None):
            subject = documents_of(project, build)
            work = _attach_work(subject, build, selection, rerun)
            verdict = _check(build, subject, selection, earlier)._replace(selection=selection)
            if not work.executor.ran_in_place:
                return verdict
            selection = select(build, subject, uncommitted(project.root))
            moved = work.trees.changes(work.head, selection.tree)
            if not moved:
                return verdict._replace(selection=selection)
            work.executor.forget(work.head)
    blocker = Blocker(
        "tree-unstable",
        f"These changed while the tests ran, twice over: {some(moved)}.",
        "If the tests write them, add them to .gitignore or write them to a temporary folder.",
    )
    return verdict._replace(blockers=[blocker])


def documents_of(project: Project, build: Build) -> Subject:
    return subject_of(project, build.item, build.workflow, None, build.articles)


def _attach_work(subject: Subject, build: Build, selection: Selection, rerun: bool) -> Work:
    project, marks = subject.project, build.checkpoints
    changes = Trees(project.root).changes(marks.base, selection.tree)
    checkout = Checkout(
        # Tests that rewrite tracked files would overwrite the work, so they run in place only for the baseline.
        tree=None if marks.rewritten else selection.tree,
        left_out=selection.code_left_out,
        new_files=[path for path, status in changes.items() if status == "A"],
        local_code=marks.left_alone,
    )
    # A rerun is for a changed environment, and never replaces what was seen at a checkpoint.
    keeping = {marks.base, marks.red or marks.base} - {selection.tree} if rerun else None
    storage = Storage(project.root / RUNS, detached=marks.seconds >= _LONG_SECONDS, keeping=keeping)
    subject.work = Work(project, build.settings, marks, selection.tree, checkout, storage)
    subject.work.is_a_try = not rerun
    subject.how_to_name = selection.record.how_to_name
    if build.checkpoints.set_up:
        before, now = build.checkpoints.set_up, set_up_digests(subject.project.root)
        subject.changed_set_up = [path for path in before | now if before.get(path) != now.get(path)]
    return subject.work


def tree_of_work(project: Project, build: Build) -> str:
    now = uncommitted(project.root)
    if blocker := half_done(project.root, now):
        raise cannot(blocker.message, blocker.fix)
    return select(build, documents_of(project, build), now).tree


def _check(build: Build, subject: Subject, selection: Selection, passed: Verdict | None) -> Verdict:
    phases = build.phases[: build.position + 1]
    early = [] if passed else _check_what_is_committed(build, subject, selection)
    early = early or out_of_phase(phases, subject.code)
    early = early or (merge_parts(build, subject) if build.parts_in_hand else [])
    if early:
        write_overflow(subject.project, early)
        return Verdict(subject, early, build.phase)
    if passed:
        subject.attention, subject.measured = [*passed.subject.attention], {**passed.subject.measured}
        subject.hints, subject.strength = passed.subject.hints, passed.subject.strength
    verdict = check_phases(subject, phases[phases.index(passed.failed) + 1 if passed else 0 :])
    if verdict.failed == build.phase and (stale := stale_review(build, subject, verdict.blockers)):
        return verdict._replace(blockers=[stale])
    if not verdict.blockers and "review" in build.phase.checks:
        return verdict._replace(blockers=list(check_answers(subject, build.hints)))
    return verdict


def _check_what_is_committed(build: Build, subject: Subject, selection: Selection) -> list[Blocker]:
    in_history = list(check_history(subject.project, build, selection))
    told = {blocker.waivable for blocker in in_history}
    on_disk = [blocker for blocker in selection.blockers if blocker.waivable not in told]
    found = [*in_history, *on_disk, *check_submodules(subject.code, selection.submodules)]
    return [blocker for blocker in found if not subject.code.waived(blocker.code, blocker.waivable)]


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
    paths = " ".join(map(shell_word, early)) if len(early) <= 10 else "PATH..."
    blocker = Blocker(
        "no-red" if before_red else "out-of-phase",
        f"The code changed {when}: {some(early)}.",
        f"If you made those edits, put them by for a later phase with `git stash push -u -- {paths}`. {NOT_YOURS} "
        "If they are test files, a person adds them to tests.paths in the config, then cancels and builds again.",
    )
    return [blocker]
