"""Moves the base branch to a tested merge, and its checkout with it, keeping what is uncommitted there."""

from pathlib import Path

from isdlc.backlog.lines.merging import merge_backlogs
from isdlc.delivery import worktree
from isdlc.delivery.finished import Finished
from isdlc.delivery.trial import AS_IT_WAS
from isdlc.gates.trees.tree import Trees
from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.files import read_exact, write_atomic
from isdlc.project.layout import BACKLOG, Project
from isdlc.project.locks import locked
from isdlc.project.text import some
from isdlc.project.worktrees import same_project_elsewhere


def move_base(project: Project, build: Finished, old: str, new: str) -> None:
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
        edited = [path for path in replaced if not _is_superseded(root, path, new, brought)]
        if backlog is None:
            edited.append(BACKLOG)
        if edited:
            message = f"Uncommitted changes to {some(edited)} would be overwritten. {AS_IT_WAS}"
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
    before, after = (git.stored_text(root, f"{commit}:./{BACKLOG}") or "" for commit in (old, new))
    return merge_backlogs(before, working, after)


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
