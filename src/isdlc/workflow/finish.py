"""The end of a build: evidence, report, `[x]` and one commit, of the tree that was tested."""

import msgspec

from isdlc.analysis.derived import write_user_stories
from isdlc.backlog import meta as meta_file
from isdlc.backlog.store import changing, editing, rewind, stored
from isdlc.gates.subject import Subject
from isdlc.phases.answer import Answer
from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.files import write_atomic
from isdlc.project.layout import BACKLOG, CONSTITUTION, HOME, ITEMS, Project
from isdlc.project.text import clip, now, one_line
from isdlc.workflow.branch import keep_tree
from isdlc.workflow.build import Build
from isdlc.workflow.evidence import Evidence, collect
from isdlc.workflow.report import render_report
from isdlc.workflow.state import State, require_build, save_state


def finish(project: Project, state: State, subject: Subject) -> Answer | None:
    """None if the commit turns out not to be the tested tree."""
    build, work = require_build(state), subject.code
    with changing(project, build.item) as meta:
        evidence = collect(build, subject, meta.table("costs"))
        write_user_stories(subject)
        write_atomic(subject.folder / "evidence.json", msgspec.json.format(msgspec.json.encode(evidence)) + b"\n")
        write_atomic(subject.folder / "report.md", render_report(evidence))
        meta.complete(*(phase.id for phase in build.phases))
        meta.merge("build", status="done", finished_at=now())
    try:
        _commit(project, subject, evidence)
    except Refusal as refusal:
        reopen(project, build)
        raise Refusal("ERR-BUILD-008", refusal.message, "Mend that, and run `isdlc advance`.") from None
    if work.trees.of_commit("HEAD") != work.tree:
        return None
    state.active_workflow = state.pending_delegation = None
    save_state(project, state)
    for name in ("base", "red"):
        keep_tree(project, build, name, None)
    return Answer(
        item=build.item,
        state="done",
        summary=f"{build.id} is done: tested, reviewed and committed on {build.branch}.",
        notes=evidence.attention,
        branch=build.branch,
        phases=dict.fromkeys((phase.id for phase in build.phases), True),
        next=f"read {subject.path('report.md')}, then merge the branch into {build.base_branch} when you are ready",
    )


def reopen(project: Project, build: Build) -> None:
    """Take back a finish whose commit did not stand."""
    with editing(project) as catalog:
        meta = stored(catalog, build.item).meta
        meta.merge("build", status="building", finished_at=None)
        rewind(catalog, build.item, meta)
    for name in ("evidence.json", "report.md"):
        (project.item_dir(build.item) / name).unlink(missing_ok=True)


def _commit(project: Project, subject: Subject, evidence: Evidence) -> None:
    work = subject.code
    documents = [path for path in work.trees.unstaged() if _comes_along(project, path)]
    work.trees.stage([*work.trees.work(work.checkpoints.left_alone), *documents])
    criteria = "\n".join(clip(f"{trace.id}: {trace.text}", 300) for trace in evidence.criteria)
    message = f"{clip(one_line(evidence.title), 60)} ({evidence.id})\n\n{criteria}\n\n{subject.path('report.md')}\n"
    project.tell("committing")
    git.git(project.root, "commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-", stdin=message)


def _comes_along(project: Project, path: str) -> bool:
    """Our documents, and nothing of the user's that merely lies near them."""
    if path.startswith(f"{ITEMS}/"):
        return (project.item_dir(path.split("/")[2]) / meta_file.FILE).is_file()
    return path in (BACKLOG, CONSTITUTION) or (path.startswith(f"{HOME}/") and not path.endswith(".json"))
