"""Moves a build on by what its gate finds: through debate, approval and automatic phases, to the finish."""

from msgspec.structs import replace

from isdlc.gates.artifacts.requirements import texts_of
from isdlc.gates.artifacts.strategy import read_strategy
from isdlc.gates.blocker import REVIEW_STALE
from isdlc.gates.code.changed_criteria import proven_now
from isdlc.gates.subject import Subject
from isdlc.phases.answer import Answer
from isdlc.project.layout import Project
from isdlc.project.text import now, some
from isdlc.workflow import transitions
from isdlc.workflow.advancing.debate import debated
from isdlc.workflow.advancing.gate import Verdict, ready_for_gate, run_gate
from isdlc.workflow.advancing.reviewing import open_review
from isdlc.workflow.advancing.supervision import summary_of, unapproved
from isdlc.workflow.branch import keep_trees
from isdlc.workflow.build import Build
from isdlc.workflow.commit.committing import HOOK_TRIES, unstable_hook
from isdlc.workflow.commit.selection import OUT_OF_PHASE, Selection
from isdlc.workflow.state import State, require_build, save_state


def move_on(project: Project, state: State, rerun: bool, notes: list[str]) -> bool | Answer:
    """Whether the phase in hand is through; or, if it was the last, the answer of the finish."""
    state.active_workflow = before = ready_for_gate(project, require_build(state))
    verdict = run_gate(project, before, rerun)
    build, through = _apply(project, state, verdict, notes)
    if through and not before.at_last_phase:
        run_automatic(project, state, notes, verdict)
    if not (through and before.at_last_phase):
        return through
    from isdlc.workflow.finishing.finish import commit_work, finish

    for _ in range(HOOK_TRIES):
        assert verdict.selection
        rewritten = commit_work(build, verdict.subject, verdict.selection)
        if not rewritten:
            return finish(project, state, verdict.subject, verdict.selection)
        state.active_workflow = build = _after_hook(build, verdict.subject, rewritten)
        keep_trees(project, build)
        save_state(project, state)
        verdict = run_gate(project, build)
        build, through = _apply(project, state, verdict, notes)
        if not through:
            return False
    raise unstable_hook()


def _after_hook(build: Build, subject: Subject, tree: str) -> Build:
    """What the team's own hook rewrites is tested again, and needs no second review."""
    paths = subject.code.trees.changes(subject.code.tree, tree)
    events = [f"Rewritten by a commit hook, and tested again: {some(paths)}."] if paths else []
    return replace(build, reviewed_tree=build.reviewed_tree and tree, history=[*build.history, *events])


def run_automatic(project: Project, state: State, notes: list[str], passed: Verdict | None = None) -> Build:
    """Pass through the phases that need no worker, stopping at one that holds the build."""
    build, through = require_build(state), True
    while through and build.phase.auto and not (build.blockers or build.waiting or build.step or build.at_last_phase):
        state.active_workflow = build = build if passed else ready_for_gate(project, build)
        passed = run_gate(project, build, passed=passed)
        build, through = _apply(project, state, passed, notes)
    return build


def _apply(project: Project, state: State, verdict: Verdict, notes: list[str]) -> tuple[Build, bool]:
    """The build after this verdict, and whether its phase is through: gate, debate and approval."""
    build, subject, blockers = require_build(state), verdict.subject, verdict.blockers
    through = False
    if verdict.selection:
        build = remember_left_out(build, verdict.selection)
    if not blockers:
        build, blockers = debated(build, subject)
    if blockers:
        build = transitions.refused(build, blockers, verdict.failed)
        if blockers[0].code == REVIEW_STALE:
            build = open_review(build, subject)
    elif build.step in ("", "settled"):
        if pending := unapproved(build, subject):
            build = transitions.paused(build, pending, summary_of(build, subject, pending))
        else:
            through = True
            build = build if build.at_last_phase else _pass(build, subject, notes)
    state.active_workflow = build
    keep_trees(project, build)
    save_state(project, state)
    return build, through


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
