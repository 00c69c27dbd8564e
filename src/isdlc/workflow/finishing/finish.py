"""The end of a build: a commit of the tree that was tested, then one of the evidence that names it."""

import shutil

import msgspec

from isdlc.analysis.derived import write_user_stories
from isdlc.backlog.store import changing, editing, rewind, stored
from isdlc.gates.artifacts.requirements import criteria_of
from isdlc.gates.runs.ledger import RESULTS
from isdlc.gates.subject import Subject
from isdlc.phases.answer import Answer
from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.files import write_atomic
from isdlc.project.layout import BACKLOG, CONSTITUTION, EVIDENCE, HOME, ITEMS, META, OVERVIEW, REPORT, Project
from isdlc.project.text import clip, now, one_line
from isdlc.workflow.branch import keep_tree
from isdlc.workflow.build import Build
from isdlc.workflow.finishing import report
from isdlc.workflow.finishing.evidence import collect
from isdlc.workflow.state import State, require_build, save_state


def commit_work(build: Build, subject: Subject) -> bool:
    """False if a commit hook rewrote files, so that the commit is not the tested tree."""
    work = subject.code
    if work.trees.of_commit("HEAD") == work.tree:
        return True
    work.trees.stage(work.trees.work(work.checkpoints.left_alone))
    criteria = "\n".join(clip(f"{name}: {text}", 300) for name, text in criteria_of(subject))
    _commit(subject.project, f"{clip(one_line(build.title), 60)} ({build.id})\n\n{criteria}")
    return work.trees.of_commit("HEAD") == work.tree


def finish(project: Project, state: State, subject: Subject) -> Answer:
    build, trees = require_build(state), subject.code.trees
    with changing(project, build.item) as meta:
        evidence = collect(build, subject, git.git(project.root, "rev-parse", "HEAD"), meta.table("costs"))
        if subject.has("requirements"):
            write_user_stories(subject)
        write_atomic(subject.folder / EVIDENCE, msgspec.json.format(msgspec.json.encode(evidence)) + b"\n")
        write_atomic(subject.folder / REPORT, report.render_report(evidence))
        meta.complete(*(phase.id for phase in build.phases))
        meta.merge("build", status="done", finished_at=now())
    try:
        trees.stage(path for path in trees.unstaged() if _comes_along(project, path))
        _commit(project, f"Record the evidence for {build.id}\n\n{subject.path(REPORT)}")
        if trees.of_commit("HEAD") != evidence.tree:
            raise unstable_hook()
    except Refusal:
        _reopen(project, build)
        raise
    for name in ("base", "red"):
        keep_tree(project, build, name, None)
    state.active_workflow = state.pending_delegation = None
    state.last_finished = build.item
    state.last_branch = build.branch if build.has_own_branch else ""
    save_state(project, state)
    shutil.rmtree(project.cache() / RESULTS, ignore_errors=True)
    merge = f", then run `isdlc merge {build.item}` or `isdlc pr {build.item}`" if build.has_own_branch else ""
    checked = "tested, reviewed" if evidence.reviewed else "tested"
    return Answer(
        item=build.item,
        state="done",
        summary=f"{build.id} is done: {checked} and committed on {build.branch}.",
        notes=evidence.attention,
        branch=build.branch,
        phases=dict.fromkeys((phase.id for phase in build.phases), True),
        next=f"read {subject.path(REPORT)}{merge}",
    )


def unstable_hook() -> Refusal:
    message = "A commit hook keeps changing the code, so no commit is the tree that was tested."
    return Refusal("ERR-BUILD-008", message, "Make the hook stable, and run `isdlc advance`.")


def _reopen(project: Project, build: Build) -> None:
    with editing(project) as catalog:
        meta = stored(catalog, build.item).meta
        meta.merge("build", status="building", finished_at=None)
        rewind(catalog, build.item, meta)


def _commit(project: Project, message: str) -> None:
    project.tell("committing")
    try:
        git.git(project.root, "commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-", stdin=message)
    except Refusal as refusal:
        raise Refusal("ERR-BUILD-008", refusal.message, "Mend that, and run `isdlc advance`.") from None


def _comes_along(project: Project, path: str) -> bool:
    """Our documents, and nothing of the user's that merely lies near them."""
    if path.startswith(f"{ITEMS}/"):
        return (project.item_dir(path.split("/")[2]) / META).is_file()
    return path in (BACKLOG, CONSTITUTION, OVERVIEW) or (path.startswith(f"{HOME}/") and not path.endswith(".json"))
