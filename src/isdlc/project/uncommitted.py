"""How a checkout differs from its commit. Paths are from the project's root."""

from pathlib import Path
from typing import NamedTuple

from isdlc.project import git
from isdlc.project.layout import ITEMS, is_own_document
from isdlc.project.worktrees import git_folder, prefix_of

_STATUS = ("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames")
_ALL_ITEMS = f":(glob,exclude){ITEMS}/*/**"
_CONFLICTS = ("DD", "AU", "UD", "UA", "DU", "AA", "UU")
_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}


class Uncommitted(NamedTuple):
    changed: dict[str, str]  # each tracked or staged file, with git's letters for the index and for the disk
    untracked: list[str]  # a nested repository ends in a slash
    beyond: dict[str, str]  # changes elsewhere in the repository, with paths from its top

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys([*self.changed, *self.untracked]))

    @property
    def conflicted(self) -> list[str]:
        return [path for path, letters in (self.changed | self.beyond).items() if letters in _CONFLICTS]


def uncommitted(root: Path, *, with_items: bool = False) -> Uncommitted:
    """The items' folders are passed over unless asked for, since there may be many thousands."""
    prefix = prefix_of(root)
    scope = [] if with_items else ["--", ":/", _ALL_ITEMS]
    listing = git.git(root, *_STATUS, "--untracked-files=no", "--ignore-submodules=dirty", *scope)
    changed, beyond = {}, {}
    for line in git.split(listing):
        letters, path = line[:2], line[3:]
        if path.startswith(prefix):
            changed[path.removeprefix(prefix)] = letters
        else:
            beyond[path] = letters
    options = ("--others", "--exclude-standard") if with_items else git.untracked_options(root)
    return Uncommitted(changed, git.split(git.git(root, "ls-files", "-z", *options)), beyond)


def uncommitted_in(root: Path, folder: str) -> Uncommitted:
    """Within one folder, such as an item's."""
    prefix = prefix_of(root)
    lines = git.split(git.git(root, *_STATUS, "--untracked-files=all", "--", f":(literal){folder}"))
    found = [(line[3:].removeprefix(prefix), line[:2]) for line in lines]
    untracked = [path for path, letters in found if letters == "??"]
    return Uncommitted({path: letters for path, letters in found if letters != "??"}, untracked, {})


def ignored(root: Path, *, with_ours: bool = False) -> list[str]:
    """The files and folders that match an ignore rule. A folder ends in a slash."""
    prefix = prefix_of(root)
    options = ("--ignored=matching", "--untracked-files=normal", "--ignore-submodules=all")
    lines = git.split(git.git(root, *_STATUS, *options, "--", ".", *([] if with_ours else [_ALL_ITEMS])))
    paths = (line[3:].removeprefix(prefix) for line in lines if line.startswith("!!"))
    return [path for path in paths if with_ours or not is_own_document(path)]


class Index(NamedTuple):
    submodules: list[str]
    overlooked: dict[str, str]  # files marked assume-unchanged or skip-worktree, with the blob that git holds


def read_index(root: Path) -> Index:
    """The entries whose edits `git status` may not show."""
    index = Index([], {})
    for line in git.split(git.git(root, "ls-files", "-z", "-v", "--stage", "--", ".", _ALL_ITEMS)):
        if line.startswith("H 100"):
            continue
        header, _, path = line.partition("\t")
        tag, mode, blob, _ = header.split()
        if mode == "160000":
            index.submodules.append(path)
        elif tag == "S" or tag.islower():
            index.overlooked[path] = blob
    return index


def operation_under_way(root: Path) -> str | None:
    """The merge or the like that git has stopped in the middle of."""
    folder = git_folder(root)
    return next((name for sign, name in _OPERATIONS.items() if (folder / sign).exists()), None)
