"""The end of a build: a commit of the tree that was tested, then one of the evidence that names it."""

import shutil
import time
from pathlib import Path

from isdlc.analysis.derived import write_user_stories
from isdlc.backlog.store import changing, editing, rewind, stored
from isdlc.gates.artifacts.requirements import texts_of
from isdlc.gates.private import files_in_commits
from isdlc.gates.subject import Subject
from isdlc.phases.answer import Answer
from isdlc.project import git, records
from isdlc.project.errors import Refusal
from isdlc.project.files import write_atomic
from isdlc.project.layout import BACKLOG, CACHE, EVIDENCE, REPORT, RUNS, Project, is_own_document, is_set_up
from isdlc.project.text import clip, now, some
from isdlc.project.uncommitted import uncommitted, uncommitted_in
from isdlc.proof.known import Known
from isdlc.workflow.branches.finished import unmerged_build
from isdlc.workflow.branches.own import release_trees
from isdlc.workflow.build import Build
from isdlc.workflow.commit.backlog import differs_only_by_item
from isdlc.workflow.commit.committing import HOOK_TRIES, Committer, unstable_hook
from isdlc.workflow.commit.history import own_commits
from isdlc.workflow.commit.messages import Topic
from isdlc.workflow.commit.selection import Selection
from isdlc.workflow.evidence import report
from isdlc.workflow.evidence.collecting import collect
from isdlc.workflow.gate import tree_of_work
from isdlc.workflow.state import State, require_build, save_state

_RESULTS_KEPT_SECONDS = 14 * 86_400


def commit_work(build: Build, subject: Subject, selection: Selection) -> str | None:
    """Commit the tested tree. If a commit hook rewrites files instead, return the tree that it has made."""
    project, work = subject.project, subject.code
    committed = work.trees.of_commit("HEAD")
    if committed == work.head:
        return None
    topic = Topic(build.type, build.id, build.item, build.title)
    criteria = [clip(f"{name}: {text}", 300) for name, text in texts_of(subject).items()]
    watched = [*work.changes_since(committed), *selection.documents]

    def hook_may_add(path: str) -> bool:
        is_spoken_for = work.trees.read(work.head, path) is not None or selection.record.covers(path)
        return is_spoken_for and not (is_own_document(path) or path in selection.excluded)

    if not Committer(project, topic, criteria, watched).commit(lambda: work.trees.stage_tree(work.head), hook_may_add):
        return tree_of_work(project, build)
    committed = work.trees.of_commit("HEAD")
    return None if committed == work.head else committed


def finish(project: Project, state: State, subject: Subject, selection: Selection) -> Answer:
    build = require_build(state)
    with changing(project, build.item) as meta:
        evidence = collect(build, subject, git.git(project.root, "rev-parse", "HEAD"), meta.table("costs"))
        if subject.has("requirements"):
            write_user_stories(subject)
        write_atomic(subject.folder / EVIDENCE, records.encode(evidence, indent=2) + b"\n")
        write_atomic(subject.folder / REPORT, report.render_report(evidence))
        meta.complete(*(phase.id for phase in build.phases))
        meta.merge("build", status="done", finished_at=now())
    try:
        notes = _commit_documents(build, subject, selection)
    except Refusal:
        _reopen(project, build)
        raise
    release_trees(project, build)
    work = subject.code
    Known(project.root, work.policy, work.executor.checkout.local_code).keep(work.run(work.head))
    _keep_results(project, build.item)
    state.active_workflow = state.pending_delegation = None
    state.last_finished = build.item
    state.last_branch = build.branch if build.has_own_branch else ""
    state.finished = [slug for slug in dict.fromkeys([*state.finished, build.item]) if unmerged_build(project, slug)]
    save_state(project, state)
    merge = f", then run `isdlc merge {build.item}` or `isdlc pr {build.item}`" if build.has_own_branch else ""
    checked = "tested, reviewed" if evidence.reviewed else "tested"
    return Answer(
        item=build.item,
        state="done",
        summary=f"{build.id} is done: {checked} and committed on {build.branch}.",
        notes=[*evidence.attention, *filter(None, [selection.describe()]), *notes],
        branch=build.branch,
        phases=dict.fromkeys((phase.id for phase in build.phases), True),
        next=f"read {subject.path(REPORT)}{merge}",
    )


def _commit_documents(build: Build, subject: Subject, selection: Selection) -> list[str]:
    """Commit the item's own documents, and return notes on what stays uncommitted."""
    project, trees, notes = subject.project, subject.code.trees, []
    written = uncommitted_in(project.root, selection.record.folder).paths
    paths = [path for path in written if path in selection.documents or _is_ours(path, selection)]
    if BACKLOG in uncommitted(project.root).paths:
        if differs_only_by_item(project, build.item, "HEAD"):
            paths.append(BACKLOG)
        else:
            notes.append(f"{BACKLOG} has other changes of yours, so it stays uncommitted, with this item's mark.")
    swept_in = (
        list(filter(is_set_up, files_in_commits(project.root, own_commits(build)))) if build.has_own_branch else []
    )
    if swept_in:
        notes.append(f"The set-up belongs on {build.base_branch}, so these are uncommitted again: {some(swept_in)}.")

    def stage() -> None:
        git.for_paths(project.root, swept_in, "reset", "--quiet", build.start_commit or build.base_commit)
        trees.stage(paths)

    topic = Topic("chore", build.id, build.item, "Record the evidence")
    committer = Committer(project, topic, ["What the engine saw, with the item's documents and its report."], paths)
    for _ in range(HOOK_TRIES):
        if committer.commit(stage):
            return notes
    raise unstable_hook()


def _is_ours(path: str, selection: Selection) -> bool:
    return path not in selection.excluded and selection.record.is_document(path)


def results_of(root: Path, slug: str) -> Path:
    """Where a finished build's test results wait, so that `merge` need not produce them again."""
    return root / CACHE / "finished" / slug


def _keep_results(project: Project, slug: str) -> None:
    kept = results_of(project.root, slug)
    for folder in kept.parent.glob("*"):
        if folder == kept or folder.stat().st_mtime < time.time() - _RESULTS_KEPT_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
    kept.parent.mkdir(exist_ok=True)
    (project.root / RUNS).rename(kept)


def _reopen(project: Project, build: Build) -> None:
    with editing(project) as catalog:
        meta = stored(catalog, build.item).meta
        meta.merge("build", status="building", finished_at=None)
        rewind(catalog, build.item, meta)
