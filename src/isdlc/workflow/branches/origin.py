"""Where a build starts from: a new branch, or the unmerged one on which its item was finished before."""

from typing import NamedTuple

from isdlc.gates.code.changed_criteria import proven
from isdlc.gates.record import Checkpoints
from isdlc.phases.definition import Workflow
from isdlc.project import git
from isdlc.project.config import Building, Config
from isdlc.project.layout import Project
from isdlc.project.trees import Trees
from isdlc.proof.model import Policy
from isdlc.proof.versions import Versions
from isdlc.workflow.baseline import record_baseline
from isdlc.workflow.branches.finished import evidence_at, unmerged_build
from isdlc.workflow.branches.naming import new_branch_name, take_id
from isdlc.workflow.branches.own import cannot
from isdlc.workflow.branches.readiness import merge_target, starting_point
from isdlc.workflow.branches.upstream import fork_point
from isdlc.workflow.evidence.record import Evidence
from isdlc.workflow.options import Options
from isdlc.workflow.state import State


class Origin(NamedTuple):
    id: str
    branch: str
    base_branch: str
    base_commit: str
    checkpoints: Checkpoints
    notes: list[str]


def new_origin(
    project: Project, state: State, slug: str, settings: Config, workflow: Workflow, options: Options
) -> Origin:
    base_branch, base_commit = starting_point(project, options.base_branch)
    template = "" if options.current_branch else settings.build.branch
    if options.base_branch:
        template = settings.build.branch or Building().branch
    if template:
        new_branch_name(project, template, workflow.branch, "ID", slug)  # refuse before the long part
    checkpoints, notes = record_baseline(project, settings)
    if merged := evidence_at(project, slug, "HEAD"):
        checkpoints.declared_before = list(merged.changed_expectations)
    build_id = take_id(project, workflow.label, state.counters)
    if not template:
        return Origin(build_id, base_branch, base_branch, base_commit, checkpoints, notes)
    name = new_branch_name(project, template, workflow.branch, build_id, slug)
    return Origin(build_id, name, merge_target(state, base_branch, base_commit), base_commit, checkpoints, notes)


def finished_here(project: Project, slug: str) -> Evidence | None:
    """The item's evidence, if the branch that is checked out was made for it and its work is not in the base yet."""
    build = unmerged_build(project, slug)
    return build.evidence if build and build.evidence.branch == git.current_branch(project.root) else None


def earlier_origin(project: Project, settings: Config, workflow: Workflow, earlier: Evidence) -> Origin:
    """All that the branch adds to its base is the work, so its tests can be seen red once more."""
    base = fork_point(project, earlier.base_branch) or git.commit_of(project.root, earlier.base_commit)
    if not base:
        raise cannot(f"This clone has no {earlier.base_branch}, which the work began on.", "Fetch it, without --depth.")
    checkpoints, _ = record_baseline(project, settings)  # its notes would call this branch's failures tolerated
    trees = Trees(project.root)
    checkpoints.base = trees.of_commit(base)
    checkpoints.declared_before = list(earlier.changed_expectations)
    checkpoints.waivers = [waiver for waiver in earlier.waivers if waiver.is_whole]
    if tested := git.commit_of(project.root, earlier.commit):
        then = Versions(trees, Policy.of(settings), checkpoints.base, trees.of_commit(tested))
        tests = (proof.test for trace in earlier.criteria for proof in trace.tests)
        checkpoints.proven = proven(then, (trace.text for trace in earlier.criteria), tests)
    if not any(phase.writes == "code" for phase in workflow.phases):
        checkpoints.start = checkpoints.base
    if any("upgraded" in phase.checks for phase in workflow.phases):  # the new version may break the base's code
        checkpoints.tolerates_old_failures = any(run.exit_code for run in earlier.runs.values())
    note = f"It was finished here before, so everything that differs from {earlier.base_branch} is proven again."
    return Origin(earlier.id, earlier.branch, earlier.base_branch, base, checkpoints, [note])
