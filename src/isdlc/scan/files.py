"""The project's own files, with or without a repository."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from isdlc.project import git
from isdlc.project.layout import is_own_document
from isdlc.project.secrets import has_secret_name
from isdlc.runners.files import TestFiles, is_by_product

_TESTS = TestFiles(["/testing/**", "/src/testing/**"])


def project_files(root: Path) -> list[str]:
    paths = set(_listed(root))
    return sorted(path for path in paths if not (is_own_document(path) or is_by_product(path) or has_secret_name(path)))


def _listed(root: Path) -> Iterable[str]:
    if not shutil.which("git"):
        return _walk(root)
    command = ("ls-files", "-z", "--cached", *git.untracked_options(root))
    if (listing := git.ask(root, *command)) is not None:
        return git.split(listing)
    with tempfile.TemporaryDirectory(prefix="isdlc-") as empty:  # git knows ignore files best, so lend it a repository
        git.git(root, "init", "--quiet", "--bare", "--template=", empty)
        return git.split(git.git(root, f"--git-dir={empty}", "--work-tree=.", *command))


def _walk(root: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name[0] != "." and not is_by_product(f"{name}/")]
        prefix = Path(folder).relative_to(root)
        yield from ((prefix / name).as_posix() for name in names)


@lru_cache(maxsize=200_000)
def is_test_like(path: str) -> bool:
    """For ranking, where `testing/` is tests too, and a package's own `test` folder is code that it ships."""
    is_shipped = re.search(r"(?<!^src)/test/(?:.*/)?(?!test_|conftest)[^/]*\.py$", path) and "tests/" not in path
    return path in _TESTS and not is_shipped
