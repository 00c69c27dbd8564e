"""What a worktree needs and git does not give it, and how to tell that from what is the worktree's own."""

import filecmp
from collections.abc import Iterator
from pathlib import Path

from isdlc.project import git
from isdlc.project.layout import LOCAL_SETTINGS, is_own_document
from isdlc.project.uncommitted import ignored, read_index, uncommitted
from isdlc.project.worktrees import shared_git_folder
from isdlc.proof.lending import is_environment, lend, local_files
from isdlc.runners.files import is_by_product


def furnish(main: Path, worktree: Path, prefix: str, *, with_environments: bool) -> None:
    """Give a worktree the main checkout's submodules and local files. Both are the tops of their checkouts."""
    for path in _submodules(main, worktree):
        if not (worktree / path / ".git").exists():
            commit = git.git(worktree, "rev-parse", f"HEAD:{path}")
            git.git(main / path, "worktree", "add", "--quiet", "--force", "--detach", str(worktree / path), commit)
        furnish(main / path, worktree / path, "", with_environments=with_environments)

    def is_wanted(path: str) -> bool:
        is_ours = is_own_document(path.removeprefix(prefix)) or path.endswith(LOCAL_SETTINGS)
        return not is_ours and (with_environments or not is_environment(main / path))

    lend(main, worktree, filter(is_wanted, local_files(main)))


def own_files(main: Path, worktree: Path) -> Iterator[str]:
    """What removing the worktree would lose. Git protects changed files, but deletes ignored ones without a word."""
    present = [*uncommitted(worktree, with_items=True).paths, *ignored(worktree, with_ours=True)]
    yield from (path for path in present if not is_by_product(path) and not is_lent(main / path, worktree / path))
    for submodule in _submodules(worktree, worktree):
        inside = worktree / submodule
        if not _is_linked_to(main / submodule, inside):
            yield f"{submodule}/"  # a clone of its own, which may have commits that no other has
        else:
            yield from (f"{submodule}/{path}" for path in own_files(main / submodule, inside))


def is_lent(original: Path, given: Path) -> bool:
    """Whether it is a link to the original, or holds nothing that the original does not."""
    if given.is_symlink():
        return original.is_symlink() or given.resolve() == original.resolve()
    if given.is_dir():
        entries = (entry for entry in given.iterdir() if not is_by_product(entry.name))
        return all(is_lent(original / entry.name, entry) for entry in entries)
    return given.is_file() and original.is_file() and filecmp.cmp(original, given, shallow=False)


def forget_submodules(main: Path) -> None:
    """After a worktree has gone, with the worktrees of its submodules inside it."""
    for path in _submodules(main, main):
        git.ask(main / path, "worktree", "prune")
        forget_submodules(main / path)


def _submodules(checked_out_in: Path, worktree: Path) -> list[str]:
    paths = read_index(worktree).submodules if (worktree / ".gitmodules").exists() else []
    return [path for path in paths if (checked_out_in / path / ".git").exists()]


def _is_linked_to(original: Path, given: Path) -> bool:
    return (original / ".git").exists() and shared_git_folder(original) == shared_git_folder(given)
