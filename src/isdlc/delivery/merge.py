"""`merge`: the base moves only after the tests have passed on the merged result."""

import tempfile
from pathlib import Path

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.merging import merge_backlogs
from isdlc.backlog.planning import waiting_on
from isdlc.delivery import worktree
from isdlc.delivery.finished import Finished, finished_builds, require_finished
from isdlc.gates.blocker import Blocker
from isdlc.gates.ledger import Ledger
from isdlc.gates.record import Checkpoints
from isdlc.gates.tree import Trees
from isdlc.gates.work import Work
from isdlc.phases.answer import Answer
from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.files import read_exact, write_atomic
from isdlc.project.layout import BACKLOG, Project
from isdlc.project.locks import locked
from isdlc.project.text import clip, one_line, some
from isdlc.project.worktrees import same_project_elsewhere
from isdlc.workflow.begin import require_settings
from isdlc.workflow.state import load_state

_AS_IT_WAS = "Nothing was changed."


def merge(project: Project, query: str) -> Answer:
    settings = require_settings(project)
    with locked(project, "merge", wait=None):
        build = require_finished(project, query)
        evidence, base = build.evidence, build.evidence.base_branch
        _require_earlier_merged(project, evidence.item, base)
        old = git.git(project.root, "rev-parse", "--verify", f"refs/heads/{base}")
        new = _merge_commit(project, build, old)
        if blockers := _test(project, old, new):
            summary = f"The tests fail once {evidence.id} is merged into {base}. {_AS_IT_WAS}"
            step = f"merge {base} into {evidence.branch}, mend it there, and build the item again"
            return Answer(item=evidence.item, state="blocked", summary=summary, blockers=blockers, next=step)
        _move_base(project, build, old, new)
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


def _merge_commit(project: Project, build: Finished, old: str) -> str:
    """Made in a throwaway clone that shares the objects, so that a conflict or a kill leaves nothing behind."""
    evidence, prefix = build.evidence, Trees(project.root).prefix
    shared = git.git(project.root, "rev-parse", "--path-format=absolute", "--git-common-dir")
    name, address = git.committer(project.root)
    with tempfile.TemporaryDirectory(prefix="isdlc-merge-", ignore_cleanup_errors=True) as folder:
        trial = Path(folder)
        git.git(trial, "clone", "--quiet", "--shared", "--no-checkout", "--template=", shared, ".")
        git.git(trial, "checkout", "--quiet", "--detach", old)
        identity = ("-c", f"user.name={name}", "-c", f"user.email={address}")
        git.ask(trial, *identity, "merge", "--no-ff", "--no-commit", build.tip)
        conflicts = set(git.split(git.git(trial, "diff", "-z", "--name-only", "--diff-filter=U")))
        if (backlog := prefix + BACKLOG) in conflicts:
            merged = merge_backlogs(*(_text(trial, f":{stage}:{backlog}") for stage in (1, 2, 3)))
            if merged is not None:
                write_atomic(trial / backlog, merged)
                git.git(trial, "add", "--", backlog)
                conflicts.remove(backlog)
        if conflicts:
            message = (
                f"{evidence.branch} conflicts with {evidence.base_branch} in {some(sorted(conflicts))}. {_AS_IT_WAS}"
            )
            raise Refusal(
                "ERR-MERGE-004", message, "Merge it yourself, or resolve that on its branch and build it again."
            )
        git.git(trial, "rev-parse", "--verify", "MERGE_HEAD")
        subject = f"Merge {evidence.id}: {clip(one_line(evidence.title), 60)}"
        git.git(trial, *identity, "commit", "--quiet", "--no-verify", "--file=-", stdin=subject)
        git.git(project.root, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", folder, "HEAD")
        return git.git(trial, "rev-parse", "HEAD")


def _text(root: Path, blob: str) -> str:
    return git.stored_text(root, blob) or ""


def _test(project: Project, old: str, new: str) -> list[Blocker]:
    trees = Trees(project.root)
    marks = Checkpoints.at(trees.of_commit(old))
    with tempfile.TemporaryDirectory(prefix="isdlc-") as folder:
        work = Work(project, require_settings(project), marks, Ledger(Path(folder)), trees.of_commit(new))
        run = work.run(work.tree)
        if not run.fault and run.failures and run.failing_since(work.baseline):
            run = work.retry(work.tree)
        if run.fault:
            return [run.fault]
        broken = run.failing_since(work.baseline) if run.failures else []  # a green run needs no baseline
    fix = "The branch and its base each pass alone, so look at how they meet."
    return [Blocker("test-failing", f"{test} fails: {run.failures[test]}", fix) for test in broken]


def _move_base(project: Project, build: Finished, old: str, new: str) -> None:
    base = build.evidence.base_branch
    roots = (project.root, *same_project_elsewhere(project.root))
    root = next((root for root in roots if git.current_branch(root) == base), None)
    if not root:
        git.git(project.root, "update-ref", f"refs/heads/{base}", new, old)
        return
    there = project._replace(root=root)
    with locked(there, "backlog"):
        incoming = git.split(git.git(root, "diff", "-z", "--name-only", "--no-renames", "--relative", old, new))
        colliding = sorted(Trees(root).uncommitted().intersection(incoming))
        backlog = _backlog_after(root, old, new) if BACKLOG in colliding else ""
        replaced = [path for path in colliding if path != BACKLOG]
        brought = worktree.as_brought(there, build.evidence.item)
        edited = [path for path in replaced if not _is_superseded(root, path, new, brought)] + (
            [BACKLOG] if backlog is None else []
        )
        if edited:
            message = f"Uncommitted changes to {some(edited)} would be overwritten. {_AS_IT_WAS}"
            raise Refusal("ERR-MERGE-005", message, "Commit or stash them, and merge again.")
        # With the index already at the new version, git moves on and leaves those files for us to update.
        _for_paths(root, colliding, "reset", "--quiet", new)
        try:
            git.git(root, "merge", "--quiet", "--ff-only", new)
        except Refusal:
            _for_paths(root, colliding, "reset", "--quiet", "HEAD")
            raise
        _for_paths(root, replaced, "checkout", "--quiet", new)
        if backlog:
            write_atomic(root / BACKLOG, backlog)


def _backlog_after(root: Path, old: str, new: str) -> str | None:
    working = read_exact(root / BACKLOG) if (root / BACKLOG).exists() else ""
    return merge_backlogs(_text(root, f"{old}:./{BACKLOG}"), working, _text(root, f"{new}:./{BACKLOG}"))


def _is_superseded(root: Path, path: str, new: str, brought: dict[str, str]) -> bool:
    """It is what is coming in, or the very copy that the build started from."""
    if not (root / path).is_file():
        return False
    same = git.git(root, "hash-object", "--", path) == git.ask(
        root, "rev-parse", "--verify", "--quiet", f"{new}:./{path}"
    )
    return same or brought.get(path) == worktree.file_digest(root / path)


def _for_paths(root: Path, paths: list[str], *command: str) -> None:
    if paths:
        listing = git.joined(f":(literal){path}" for path in paths)
        git.git(root, *command, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=listing)


def _tidy(project: Project, build: Finished) -> list[str]:
    """Git itself refuses either step if work would be lost by it."""
    evidence = build.evidence
    if git.current_branch(project.root) == evidence.branch and not load_state(project).active_workflow:
        git.ask(project.root, "switch", "--quiet", evidence.base_branch)
    folder = worktree.location(project, evidence.item)
    if not (folder / ".git").exists():
        return []
    worktree.return_environments(project, evidence.item)
    return (
        [f"{folder} has uncommitted files, so it was kept."]
        if git.ask(project.root, "worktree", "remove", str(folder)) is None
        else []
    )


def _close_ticket(project: Project, slug: str) -> list[str]:
    from isdlc.trackers.sync import sync

    if Catalog(project).of(slug).source == "manual":
        return []
    try:
        done = sync(project, slug, push=True, status="")
    except Refusal as refusal:
        return [f"Its ticket was not closed. {refusal.in_full}"]
    return [*(f"Closed {ticket}." for ticket in done.closed), *done.problems]
