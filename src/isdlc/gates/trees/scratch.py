"""A throwaway copy of a tree, in which tests can run without touching the user's."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from isdlc.gates.trees.tree import Trees
from isdlc.project import git
from isdlc.project.by_products import is_by_product
from isdlc.project.files import MEGABYTE
from isdlc.project.layout import BACKLOG, CACHE, ITEMS
from isdlc.project.worktrees import python_path

_MOST_FILES_COPIED = 2000
_MOST_BYTES_COPIED = 50 * MEGABYTE


@contextmanager
def scratch_copy(trees: Trees, tree: str, borrowed: Iterable[str], overlaid: Collection[str] = ()) -> Iterator[Path]:
    """`borrowed` is what git does not hold but a run may need: environments, generated code, local settings.

    `overlaid` files are taken from the checkout even where the tree has another version.
    """
    with tempfile.TemporaryDirectory(prefix="isdlc-replay-", ignore_cleanup_errors=True) as folder:
        root = trees.export(tree, Path(folder).resolve())
        for path in overlaid:
            if (root / path).is_file():
                (root / path).unlink()
        for path in (*overlaid, *_unignored_environments(trees.root), *borrowed, BACKLOG, ITEMS):
            if (trees.root / path).exists() and not os.path.lexists(root / path):
                with suppress(OSError):  # Windows may refuse links; the control run then shows it
                    _borrow(path, trees.root / path, root / path)
        yield root


def _unignored_environments(root: Path) -> list[str]:
    """Such as a worktree's link to one, which a pattern like `.venv/` does not match."""
    untracked = git.split(git.git(root, "ls-files", "-z", "--directory", *git.untracked_options(root)))
    return [path for path in untracked if _is_environment(root / path)]


def _is_environment(folder: Path) -> bool:
    return folder.name == "node_modules" or (folder / "pyvenv.cfg").exists()


def _borrow(path: str, original: Path, copy: Path) -> None:
    """Copied where that is cheap, so that a replay cannot write to it. Build output is made afresh."""
    is_environment = _is_environment(original)
    if original.is_dir() and not is_environment and (is_by_product(path) or original.name == "target"):
        return
    copy.parent.mkdir(parents=True, exist_ok=True)
    files = [] if is_environment else list(islice(original.rglob("*"), _MOST_FILES_COPIED)) or [original]
    if not 0 < len(files) < _MOST_FILES_COPIED or sum(file.lstat().st_size for file in files) > _MOST_BYTES_COPIED:
        copy.symlink_to(original, original.is_dir())
    elif original.is_dir():
        shutil.copytree(original, copy, symlinks=True)
    else:
        shutil.copy2(original, copy)


def environment_for(copy: Path, original: Path) -> dict[str, str]:
    # Rust's dependencies are built once for all replays.
    return python_path(copy) | {"CARGO_TARGET_DIR": str(original / CACHE / "cargo")}
