"""`advance` and `gate-check`."""

from msgspec.structs import replace

from isdlc.analysis.progress import record_pass
from isdlc.gates import review
from isdlc.gates.requirements import criteria
from isdlc.gates.strategy import read_strategy
from isdlc.gates.subject import Subject
from isdlc.phases.answer import Answer
from isdlc.project.files import locked, write_atomic
from isdlc.project.layout import Project
from isdlc.project.text import now
from isdlc.workflow import transitions
from isdlc.workflow.answers import REVIEW_DIFF, answer_for
from isdlc.workflow.attention import attention
from isdlc.workflow.branch import keep_tree, require_branch
from isdlc.workflow.build import Build
from isdlc.workflow.finish import commit_work, finish, unstable_hook
from isdlc.workflow.gate import Verdict, run_gate
from isdlc.workflow.state import State, load_state, require_build, save_state
from isdlc.workflow.upstream import follow_upstream


def gate_check(project: Project, rerun: bool = False) -> Answer:
    build = require_build(load_state(project))
    verdict = run_gate(project, build, rerun)
    outcome = "would not pass" if verdict.blockers else "would pass"
    answer = answer_for(project, replace(build, blockers=verdict.blockers), f"The gate of {build.phase.id} {outcome}.")
    passing = not (verdict.blockers or build.waiting)
    return replace(answer, notes=verdict.subject.attention, next="run `isdlc advance`" if passing else answer.next)


def advance(project: Project, rerun: bool = False) -> Answer:
    with locked(project, "build", wait=2):
        state = load_state(project)
        build = require_build(state)
        if build.waiting:
            return answer_for(project, build, "")
        phase = build.phase
        require_branch(project, build)
        state.active_workflow = build = follow_upstream(project, build)
        verdict = run_gate(project, build, rerun)
        if build.at_last_phase and not verdict.blockers and not commit_work(build, verdict.subject):
            verdict = run_gate(project, build)  # a commit hook rewrote files
            if not verdict.blockers and not commit_work(build, verdict.subject):
                raise unstable_hook()
        if build.at_last_phase and not verdict.blockers:
            return finish(project, state, verdict.subject)
        _apply(project, state, verdict)
        build = require_build(state) if verdict.blockers else run_automatic(project, state)
    summary = f"The gate of {phase.id} did not pass." if verdict.blockers else f"{phase.id} passed."
    if verdict.blockers and build.phase != phase:
        summary += f" Back to {build.phase.id}."
    return answer_for(project, build, summary, brief=build.phase != phase)


def run_automatic(project: Project, state: State) -> Build:
    """Pass through the phases that need no worker, stopping at one whose gate refuses."""
    build = require_build(state)
    while build.phase.auto and not (build.blockers or build.at_last_phase):
        build = _apply(project, state, run_gate(project, build))
    return build


def _apply(project: Project, state: State, verdict: Verdict) -> Build:
    build = require_build(state)
    if verdict.blockers:
        build = transitions.refused(build, verdict.blockers, verdict.failed)
    else:
        build = transitions.passed(_keep_results(build, verdict.subject), build.phase, now())
        if "review" in build.phase.checks:
            build = _open_review(build, verdict.subject)
    state.active_workflow = build
    save_state(project, state)
    return build


def _keep_results(build: Build, subject: Subject) -> Build:
    phase = build.phase
    if phase.analysis:
        record_pass(subject, phase)
    if "requirements" in phase.checks:
        build = replace(build, criteria=dict(criteria(subject)))
    if "red" in phase.checks:
        tree = subject.code.tests_on_old_code
        keep_tree(subject.project, build, "red", tree)
        marks = replace(build.checkpoints, red=tree, declared=read_strategy(subject).declared)
        build = replace(build, checkpoints=marks)
    return build


def _open_review(build: Build, subject: Subject) -> Build:
    """A verdict from before this moment was not given on this code, so it is filed away."""
    work, report = subject.code, subject.folder / review.FILE
    if report.exists():
        earlier = len(list(subject.folder.glob("earlier-review-*.md")))
        report.replace(subject.folder / f"earlier-review-{earlier + 1}.md")
    write_atomic(subject.project.cache() / REVIEW_DIFF, work.trees.patch(build.checkpoints.base, work.tree) + "\n")
    build = replace(build, reviewed_tree=work.tree)
    return replace(build, for_reviewer=attention(build, subject))
