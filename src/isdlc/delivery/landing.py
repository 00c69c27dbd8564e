"""Moves a branch to a tested merge, and its checkout with it, keeping what is uncommitted there.

The files are brought up to date first and the branch moves last. Each step accepts what an interrupted one has left, so
after a kill or a full disk the same command finishes the job.
"""

from contextlib import suppress
from pathlib import Path

from isdlc.backlog.lines.merging import merge_backlogs
from isdlc.delivery import worktree
from isdlc.delivery.trial import AS_IT_WAS
from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.files import read_exact, write_atomic
from isdlc.project.layout import BACKLOG, Project
from isdlc.project.locks import locked
from isdlc.project.text import some
from isdlc.project.uncommitted import operation_under_way, uncommitted
from isdlc.project.worktrees import same_project_elsewhere


def move_base(project: Project, slug: str, base: str, old: str, new: str) -> None:
    roots = (project.root, *same_project_elsewhere(project.root))
    root = next((root for root in roots if git.current_branch(root) == base), None)
    if not root:
        git.git(project.root, "update-ref", f"refs/heads/{base}", new, old)
        return
    if git.commit_of(root, "HEAD") != old:
        raise Refusal("ERR-MERGE-005", f"{base} moved while the tests ran. {AS_IT_WAS}", "Merge again.")
    there = project._replace(root=root)
    with locked(there, "backlog"):
        update_checkout(there, old, new, worktree.as_brought(there, slug))
        git.git(
            root,
            "merge",
            "--quiet",
            "--ff-only",
            "--no-autostash",
            "--no-overwrite-ignore",
            "--no-verify-signatures",
            new,
        )


def update_checkout(project: Project, old: str, new: str, brought: dict[str, str]) -> None:
    """Give the index and the files what changes between two commits. `brought` are copies that a build has replaced."""
    root = project.root
    if operation := operation_under_way(root):
        raise Refusal("ERR-MERGE-005", f"A git {operation} is half done in {root}. {AS_IT_WAS}", "Finish it first.")
    options = ("-r", "-z", "--name-status", "--no-renames", "--relative")
    fields = git.split(git.git(root, "diff-tree", *options, old, new))
    incoming = dict(zip(fields[1::2], fields[::2], strict=True))
    now = uncommitted(root, with_items=True)
    in_the_way = [path for path in incoming if path in now.changed or _is_in_the_way(root, path, incoming)]
    backlog = _backlog_after(root, old, new) if BACKLOG in in_the_way else ""
    edited = [path for path in in_the_way if path != BACKLOG and not _is_replaceable(root, path, old, new, brought)]
    # What is staged may differ from both the disk and what comes in.
    staged = git.split(git.git(root, "diff-index", "--cached", "-z", "--name-only", "--relative", new))
    edited += [path for path in staged if path in incoming and " " not in now.changed.get(path, " ")]
    if edited or backlog is None:
        names = some(dict.fromkeys([*edited, *([BACKLOG] if backlog is None else [])]))
        message = f"Uncommitted changes to {names} would be overwritten. {AS_IT_WAS}"
        raise Refusal("ERR-MERGE-005", message, "Commit them, stash them or move them away, and merge again.")
    git.for_paths(root, incoming, "reset", "--quiet", new)
    for path in (path for path, status in incoming.items() if status == "D"):
        _remove(root, path)
    written = [path for path, status in incoming.items() if status != "D" and not (backlog and path == BACKLOG)]
    git.git(root, "checkout-index", "--force", "-u", "-z", "--stdin", stdin=git.joined(written))
    if backlog:
        write_atomic(root / BACKLOG, backlog)


def _is_in_the_way(root: Path, path: str, incoming: dict[str, str]) -> bool:
    """Whether something that git does not track, ignored or not, lies where a new file goes."""
    if incoming[path] != "A":
        return False
    places = [Path(path), *Path(path).parents[:-1]]
    if (root / path).is_dir():
        files = (file.relative_to(root).as_posix() for file in (root / path).rglob("*") if not file.is_dir())
        return any(file not in incoming for file in files)
    blocking = (place for place in places if (root / place).is_file() or (root / place).is_symlink())
    return any(incoming.get(place.as_posix()) != "D" for place in blocking)


def _is_replaceable(root: Path, path: str, old: str, new: str, brought: dict[str, str]) -> bool:
    """Whether nothing is lost with it: it is one of the two versions, the start of the new, or the build's own copy."""
    file = root / path
    if file.is_symlink():
        return str(file.readlink()) in (git.stored_text(root, f"{commit}:./{path}") for commit in (old, new))
    if not file.is_file():
        return not file.exists() and not any((root / folder).is_file() for folder in Path(path).parents)
    versions = [git.ask(root, "rev-parse", "--verify", "--quiet", f"{commit}:./{path}") for commit in (old, new)]
    if git.git(root, "hash-object", "--", path) in versions or brought.get(path) == worktree.file_digest(file):
        return True
    text, before = file.read_bytes().decode("utf-8", "surrogateescape"), git.stored_text(root, f"{old}:./{path}") or ""
    is_cut_short = (git.stored_text(root, f"{new}:./{path}") or "").startswith(text)
    # A user may have deleted a file's last lines; an interrupted write ends at a block's edge.
    return is_cut_short and (len(file.read_bytes()) % 512 == 0 or not before.startswith(text))


def _backlog_after(root: Path, old: str, new: str) -> str | None:
    before, after = (git.stored_text(root, f"{commit}:./{BACKLOG}") or "" for commit in (old, new))
    working = read_exact(root / BACKLOG) if (root / BACKLOG).exists() else ""
    return (
        after
        if after.startswith(working) and len(working.encode()) % 512 == 0
        else merge_backlogs(before, working, after)
    )


def _remove(root: Path, path: str) -> None:
    with suppress(OSError):  # a submodule's folder stays, as it does when git removes one
        (root / path).unlink(missing_ok=True)
        for folder in Path(path).parents[:-1]:
            (root / folder).rmdir()
