"""Moves a build on by what its gate finds: through debate, approval and automatic phases, to the finish."""

from msgspec.structs import replace

from isdlc.gates.artifacts.requirements import criteria
from isdlc.gates.artifacts.strategy import read_strategy
from isdlc.gates.subject import Subject
from isdlc.phases.answer import Answer
from isdlc.project.layout import Project
from isdlc.project.text import now
from isdlc.workflow import transitions
from isdlc.workflow.advancing.debate import debated
from isdlc.workflow.advancing.gate import Verdict, ready_for_gate, run_gate
from isdlc.workflow.advancing.last_verdict import LastVerdict
from isdlc.workflow.advancing.reviewing import open_review
from isdlc.workflow.advancing.supervision import summary_of, unapproved
from isdlc.workflow.branch import keep_tree
from isdlc.workflow.build import Build
from isdlc.workflow.state import State, require_build, save_state


def move_on(project: Project, state: State, rerun: bool, last: LastVerdict, notes: list[str]) -> bool | Answer:
    """Whether the phase in hand is through; or, if it was the last, the answer of the finish."""
    state.active_workflow = before = ready_for_gate(project, require_build(state))
    verdict = run_gate(project, before, rerun)
    if verdict.blockers:
        last.keep(verdict.finding)
    build, through = _apply(project, state, verdict, notes)
    if through and not before.at_last_phase:
        run_automatic(project, state, notes, verdict)
    if not (through and before.at_last_phase):
        return through
    from isdlc.workflow.finishing.finish import commit_work, finish, unstable_hook

    if not commit_work(build, verdict.subject):  # a commit hook rewrote files
        verdict = run_gate(project, build)
        build, through = _apply(project, state, verdict, notes)
        if through and not commit_work(build, verdict.subject):
            raise unstable_hook()
    return through and finish(project, state, verdict.subject)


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
    if not blockers:
        build, blockers = debated(build, subject)
    if blockers:
        build = transitions.refused(build, blockers, verdict.failed)
    elif build.step in ("", "settled"):
        if pending := unapproved(build, subject):
            build = transitions.paused(build, pending, summary_of(build, subject, pending))
        else:
            through = True
            build = build if build.at_last_phase else _pass(build, subject, notes)
    state.active_workflow = build
    save_state(project, state)
    return build, through


def _pass(build: Build, subject: Subject, notes: list[str]) -> Build:
    phase = build.phase
    if phase.analysis or phase.derives:
        from isdlc.analysis.progress import record_pass

        known = len(subject.attention)
        record_pass(subject, phase)
        notes += subject.attention[known:]
        del subject.attention[known:]  # they are for now, and not for the reviewer
    if "requirements" in phase.checks:
        build = replace(build, criteria=dict(criteria(subject)))
    if "red" in phase.checks and not build.checkpoints.red:
        tree = subject.code.tests_on_old_code
        keep_tree(subject.project, build, "red", tree)
        build = replace(
            build, checkpoints=replace(build.checkpoints, red=tree, declared=read_strategy(subject).declared)
        )
    build = transitions.passed(build, phase, now())
    return open_review(build, subject) if "review" in build.phase.checks else build
