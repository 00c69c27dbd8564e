"""A throwaway copy of a tree, in which tests can run without touching the user's."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from isdlc.gates.tree import Trees
from isdlc.project.layout import BACKLOG, ITEMS


@contextmanager
def scratch_copy(trees: Trees, tree: str, borrowed: Iterable[str]) -> Iterator[Path]:
    """`borrowed` is what git does not hold but a run may need: environments, builds, local settings."""
    with tempfile.TemporaryDirectory(prefix="isdlc-replay-", ignore_cleanup_errors=True) as folder:
        root = trees.export(tree, Path(folder).resolve())
        for path in (*borrowed, BACKLOG, ITEMS):
            link, target = root / path, trees.root / path
            if "__pycache__" not in path and target.exists() and not os.path.lexists(link):
                with suppress(OSError):  # Windows may refuse links; the control run then shows it
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.symlink_to(target, target.is_dir())
        yield root


def import_path(root: Path) -> dict[str, str]:
    """Puts the copy ahead of an editable install, which would import the user's tree instead."""
    folders = [str(folder) for folder in (root / "src", root / "lib") if not (folder / "__init__.py").exists()]
    return {"PYTHONPATH": os.pathsep.join([*folders, str(root), *filter(None, [os.getenv("PYTHONPATH")])])}
