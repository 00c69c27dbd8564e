"""The project's own files, with or without git."""

import os
from collections.abc import Iterator
from pathlib import Path

from isdlc.project import git
from isdlc.project.layout import is_own_document
from isdlc.scan.kinds import is_by_product, is_secret


def project_files(root: Path) -> list[str]:
    listing = git.ask(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    paths = _walk(root) if listing is None else git.split(listing)
    return sorted({path for path in paths if not (is_own_document(path) or is_by_product(path) or is_secret(path))})


def _walk(root: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name[0] != "." and not is_by_product(f"{name}/")]
        prefix = Path(folder).relative_to(root)
        yield from ((prefix / name).as_posix() for name in names)
