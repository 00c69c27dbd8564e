"""The checkouts of one repository, read from git's own files so that `status` starts no process."""

import os
from pathlib import Path


def checkout_of(root: Path) -> Path | None:
    return next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), None)


def prefix_of(root: Path) -> str:
    """The project's folder within its repository, as git writes it."""
    return "".join(f"{part}/" for part in root.relative_to(checkout_of(root) or root).parts)


def git_folder(root: Path) -> Path:
    """Where git keeps this checkout's HEAD and index."""
    return _own_dir(checkout_of(root) or root)


def shared_git_folder(root: Path) -> Path:
    """Where git keeps the objects and refs of all the repository's checkouts."""
    return _shared_dir(checkout_of(root) or root)


def is_linked(root: Path) -> bool:
    """Whether it is in a worktree other than the main one."""
    top = checkout_of(root)
    return bool(top and (top / ".git").is_file() and _shared_dir(top) != _own_dir(top))


def same_project_elsewhere(root: Path) -> list[Path]:
    """This project's root in each of the repository's other checkouts."""
    top = checkout_of(root)
    if not top:
        return []
    shared = _shared_dir(top)
    checkouts = [shared.parent] if shared.name == ".git" else []  # a bare repository has no main one
    checkouts += [_pointed_at(file).parent for file in sorted(shared.glob("worktrees/*/gitdir"))]
    others = [folder for folder in checkouts if folder != top.resolve()]
    return [folder / root.relative_to(top) for folder in others if (folder / ".git").exists()]


def _own_dir(top: Path) -> Path:
    return _pointed_at(top / ".git") if (top / ".git").is_file() else (top / ".git").resolve()


def _shared_dir(top: Path) -> Path:
    own = _own_dir(top)
    return _pointed_at(own / "commondir") if (own / "commondir").exists() else own


def _pointed_at(file: Path) -> Path:
    return (file.parent / os.fsdecode(file.read_bytes()).removeprefix("gitdir: ").strip()).resolve()
