"""`advance` and `gate-check`."""

from msgspec.structs import replace

from isdlc.analysis.progress import record_pass
from isdlc.gates.requirements import criteria
from isdlc.gates.strategy import read_strategy
from isdlc.gates.subject import Subject
from isdlc.phases.answer import Answer
from isdlc.project.layout import Project
from isdlc.project.text import now
from isdlc.workflow import transitions
from isdlc.workflow.answers import answer_for
from isdlc.workflow.branch import keep_tree, require_branch
from isdlc.workflow.build import Build
from isdlc.workflow.debate import debated
from isdlc.workflow.finish import commit_work, finish, unstable_hook
from isdlc.workflow.gate import Verdict, run_gate
from isdlc.workflow.reviewing import open_review
from isdlc.workflow.state import State, building, holding_checkout, load_state, require_build, save_state
from isdlc.workflow.supervision import summary_of, unapproved
from isdlc.workflow.upstream import follow_upstream


def gate_check(project: Project, rerun: bool = False) -> Answer:
    build = require_build(load_state(project))
    with holding_checkout(project):
        verdict = run_gate(project, build, rerun)
    outcome = "would not pass" if verdict.blockers else "would pass"
    answer = answer_for(project, replace(build, blockers=verdict.blockers), f"The gate of {build.phase.id} {outcome}.")
    passing = not (verdict.blockers or build.waiting)
    return replace(answer, notes=verdict.subject.attention, next="run `isdlc advance`" if passing else answer.next)


def advance(project: Project, rerun: bool = False) -> Answer:
    with building(project) as state:
        before = require_build(state)
        if before.waiting:
            return answer_for(project, before, "")
        require_branch(project, before)
        state.active_workflow = before = follow_upstream(project, before)
        verdict = run_gate(project, before, rerun)
        notes: list[str] = []
        build, through = _apply(project, state, verdict, notes)
        if through and before.at_last_phase:
            if not commit_work(build, verdict.subject):  # a commit hook rewrote files
                verdict = run_gate(project, build)
                build, through = _apply(project, state, verdict, notes)
                if through and not commit_work(build, verdict.subject):
                    raise unstable_hook()
            if through:
                return finish(project, state, verdict.subject)
        summary = _summary(before, build, through)
        build = run_automatic(project, state, notes) if through else build
    moved = (build.phase, build.step, build.round) != (before.phase, before.step, before.round)
    return answer_for(project, build, summary, brief=moved, notes=notes)


def run_automatic(project: Project, state: State, notes: list[str]) -> Build:
    """Pass through the phases that need no worker, stopping at one that holds the build."""
    build, through = require_build(state), True
    while through and build.phase.auto and not (build.blockers or build.waiting or build.step or build.at_last_phase):
        build, through = _apply(project, state, run_gate(project, build), notes)
    return build


def _summary(before: Build, after: Build, through: bool) -> str:
    if through:
        return f"{before.phase.id} passed."
    if after.blockers:
        return f"The gate of {before.phase.id} did not pass." + f" Back to {after.phase.id}." * (
            after.phase != before.phase
        )
    return "" if after.waiting else f"{before.phase.id} goes to the {after.step}, in round {after.round}."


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
    phase, known = build.phase, len(subject.attention)
    if phase.analysis or phase.derives:
        record_pass(subject, phase)
        notes += subject.attention[known:]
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
