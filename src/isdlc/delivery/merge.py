"""`merge`: the base moves only after the tests have passed on the merged result."""

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.planning import waiting_on
from isdlc.delivery import worktree
from isdlc.delivery.finished import Finished, finished_builds, require_finished
from isdlc.delivery.landing import move_base
from isdlc.delivery.trial import AS_IT_WAS, blockers_after, merge_commit, way_past_a_clash
from isdlc.phases.answer import Answer
from isdlc.project import git
from isdlc.project.config import require_settings
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.project.locks import locked
from isdlc.project.quoting import shell_word
from isdlc.project.text import some
from isdlc.project.worktrees import checkout_of
from isdlc.workflow.state import load_state


def merge(project: Project, query: str) -> Answer:
    settings = require_settings(project)
    with locked(project, "merge", wait=None):
        build = require_finished(project, query)
        evidence, base = build.evidence, build.evidence.base_branch
        _require_earlier_merged(project, evidence.item, base)
        old = git.git(project.root, "rev-parse", "--verify", f"refs/heads/{base}")
        new = merge_commit(project, build, old)
        if blockers := blockers_after(project, old, new):
            summary = f"The tests fail once {evidence.id} is merged into {base}. {AS_IT_WAS}"
            step = way_past_a_clash(evidence)
            if any(blocker.code != "test-failing" for blocker in blockers):
                summary = f"The tests do not run on {evidence.id} merged into {base}. {AS_IT_WAS}"
                step = "mend that, and merge again"
            return Answer(item=evidence.item, state="blocked", summary=summary, blockers=blockers, next=step)
        move_base(project, build, old, new)
    notes = _tidy(project, build)
    if settings.build.close_tickets:
        notes += _close_ticket(project, evidence.item)
    summary = f"Merged {evidence.id} into {base}, where the tests pass."
    return Answer(
        item=evidence.item, state="done", summary=summary, notes=notes, branch=base, next="push when you are ready"
    )


def _require_earlier_merged(project: Project, slug: str, base: str) -> None:
    """Its branch may be stacked on those that it depends on or began on, which would come in unasked."""
    catalog = Catalog(project)
    needed = waiting_on(catalog, catalog.of(slug)) if slug in catalog.folders else []
    waiting = finished_builds(project)
    if first := [name for name, build in waiting.items() if name in needed or build.evidence.branch == base]:
        raise Refusal("ERR-MERGE-003", f"{slug} depends on {some(first)}.", f"Run `isdlc merge {first[0]}` first.")


def _tidy(project: Project, build: Finished) -> list[str]:
    """Git itself refuses either step if work would be lost by it."""
    evidence = build.evidence
    if git.current_branch(project.root) == evidence.branch and not load_state(project).active_workflow:
        if worktree.is_ours(project):  # removing it would leave the user's shell in no folder
            worktree.return_environments(project, project.root)
            here = shell_word(str(checkout_of(project.root)))
            return [f"You are in its worktree, so that was kept. To remove it, run `git worktree remove {here}`."]
        git.ask(project.root, "switch", "--quiet", evidence.base_branch)
    folder = worktree.location(project, evidence.item)
    if not (folder / ".git").exists():
        return []
    worktree.return_environments(project, worktree.project_in(project, folder).root)
    if git.ask(project.root, "worktree", "remove", str(folder)) is None:
        return [f"{folder} has uncommitted files, so it was kept."]
    return []


def _close_ticket(project: Project, slug: str) -> list[str]:
    from isdlc.trackers.sync import sync

    if Catalog(project).of(slug).source == "manual":
        return []
    try:
        done = sync(project, slug, push=True, status="")
    except Refusal as refusal:
        return [f"Its ticket was not closed. {refusal.in_full}"]
    return [*(f"Closed {ticket}." for ticket in done.closed), *done.problems]
