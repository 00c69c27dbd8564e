"""A build on the phase machine: what follows from each verdict, through debate and approval, to the finish."""

from msgspec.structs import replace

from isdlc.gates.artifacts.requirements import texts_of
from isdlc.gates.artifacts.strategy import read_strategy
from isdlc.gates.blocker import REVIEW_STALE, Blocker
from isdlc.gates.code.changed_criteria import proven_now
from isdlc.gates.subject import Subject
from isdlc.gates.work import Work
from isdlc.phases import machine
from isdlc.phases.answer import Answer
from isdlc.phases.definition import Phase
from isdlc.project.layout import Project
from isdlc.project.text import now, some
from isdlc.workflow import transitions
from isdlc.workflow.baseline import with_baseline
from isdlc.workflow.branches.own import keep_trees
from isdlc.workflow.build import Build
from isdlc.workflow.commit.committing import HOOK_TRIES, unstable_hook
from isdlc.workflow.commit.selection import OUT_OF_PHASE, Selection
from isdlc.workflow.debate import debated
from isdlc.workflow.finish import commit_work, finish
from isdlc.workflow.gate import Verdict, ready_for_gate, run_gate
from isdlc.workflow.review import open_review
from isdlc.workflow.state import State, require_build, save_state
from isdlc.workflow.supervision import summary_of, unapproved

_MOST_TRIED_FIRST = 100


class BuildProgress:
    """A `Progress` for the phase machine. Each outcome is saved as it is reached."""

    def __init__(self, project: Project, state: State, *, rerun: bool = False) -> None:
        self.build = require_build(state)
        self.notes: list[str] = []
        self._project = project
        self._state = state
        self._rerun = rerun
        self._verdict: Verdict  # of the last gate
        self._passed: Verdict | None = None  # of the phase before, if this very command has passed it

    @property
    def phase(self) -> Phase:
        return self.build.phase

    @property
    def is_held(self) -> bool:
        build = self.build
        return bool(build.blockers or build.waiting or build.step or build.at_last_phase)

    def run_gate(self, phase: Phase) -> list[Blocker]:
        if not self._passed:
            self.build = ready_for_gate(self._project, self.build)
        self.build = with_baseline(self._project, self.build)
        self._verdict = verdict = run_gate(self._project, self.build, self._rerun, self._passed)
        self._rerun = False
        if verdict.selection:
            self.build = _remember_seen(remember_left_out(self.build, verdict.selection), verdict.subject.code)
        return verdict.blockers

    def refuse(self, blockers: list[Blocker]) -> None:
        build = transitions.refused(self.build, blockers, self._verdict.failed)
        self._save(open_review(build, self._verdict.subject) if blockers[0].code == REVIEW_STALE else build)

    def clear(self, phase: Phase) -> bool:
        subject = self._verdict.subject
        self.build, blockers = debated(self.build, subject)
        if blockers:
            self.refuse(blockers)
        elif self.build.step not in ("", "settled"):
            self._save(self.build)
        elif pending := unapproved(self.build, subject):
            self._save(transitions.paused(self.build, pending, summary_of(self.build, subject, pending)))
        else:
            return True
        return False

    def complete(self, phase: Phase) -> None:
        """The last phase is complete only once `commit` has finished the build."""
        if self.build.at_last_phase:
            self._save(self.build)
        else:
            self._passed = self._verdict
            self._save(_pass(self.build, self._verdict.subject, self.notes))

    def commit(self) -> Answer | None:
        """Finish a build whose last phase is through. None if a commit hook has changed it so that it is not."""
        for _ in range(HOOK_TRIES):
            subject, selection = self._verdict.subject, self._verdict.selection
            assert selection
            rewritten = commit_work(self.build, subject, selection)
            if not rewritten:
                return finish(self._project, self._state, subject, selection)
            self._save(_after_hook(self.build, subject, rewritten))
            if not machine.try_phase(self):
                return None
        raise unstable_hook()

    def _save(self, build: Build) -> None:
        self.build = self._state.active_workflow = build
        keep_trees(self._project, build)
        save_state(self._project, self._state)


def _after_hook(build: Build, subject: Subject, tree: str) -> Build:
    """What the team's own hook rewrites is tested again, and needs no second review."""
    paths = subject.code.trees.changes(subject.code.head, tree)
    events = [f"Rewritten by a commit hook, and tested again: {some(paths)}."] if paths else []
    return replace(build, reviewed_tree=build.reviewed_tree and tree, history=[*build.history, *events])


def _remember_seen(build: Build, work: Work) -> Build:
    if not work.proofs:
        return build
    seen = [pair for proof in work.proofs.values() for pair in proof.named.items()]
    red, green = sorted({name for name, one in seen if one.red}), [name for name, one in seen if one.green]
    failing = [test for proof in work.proofs.values() for test in proof.failing][:_MOST_TRIED_FIRST]
    marks = replace(build.checkpoints, failed_last=failing or build.checkpoints.failed_last)
    return replace(build, checkpoints=marks, seen_red=red, seen_green=green, seen_tree=work.head)


def remember_left_out(build: Build, selection: Selection) -> Build:
    """An edit that may be the user's stays out in later phases too, unless the record comes to name its file."""
    marks = build.checkpoints
    edited = [path for path, why in selection.excluded.items() if why == OUT_OF_PHASE]
    marks = replace(marks, left_alone=list(dict.fromkeys([*marks.left_alone, *edited])))
    return replace(build, checkpoints=marks, left_out=selection.describe(), how_to_name=selection.record.how_to_name)


def _pass(build: Build, subject: Subject, notes: list[str]) -> Build:
    phase = build.phase
    if phase.analysis or phase.derives:
        from isdlc.analysis.progress import record_pass

        known = len(subject.attention)
        record_pass(subject, phase)
        notes += subject.attention[known:]
        del subject.attention[known:]  # they are for now, and not for the reviewer
    if "requirements" in phase.checks:
        build = replace(build, criteria=texts_of(subject))
    if "red" in phase.checks and not build.checkpoints.red:
        tree = subject.code.tests_on_old_code
        build = replace(
            build, checkpoints=replace(build.checkpoints, red=tree, declared=read_strategy(subject).declared)
        )
    if any("red" in earlier.checks for earlier in build.phases[: build.phases.index(phase) + 1]):
        build = replace(build, checkpoints=replace(build.checkpoints, proven=proven_now(subject)))
    build = transitions.passed(build, phase, now())
    return open_review(build, subject) if "review" in build.phase.checks else build
