"""Results of whole suites that outlast the command which made them, so that the next one need not run its base."""

import hashlib
import os
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from isdlc.project import records
from isdlc.project.files import write_atomic
from isdlc.project.kinds import is_source
from isdlc.project.layout import is_own_document, is_set_up
from isdlc.project.worktrees import checkout_of, prefix_of, shared_git_folder
from isdlc.proof.lending import is_environment, is_worth_lending, local_files
from isdlc.proof.model import Policy
from isdlc.runners.files import is_by_product
from isdlc.runners.results import Run

_KEPT_SECONDS = 7 * 86_400
_MOST_KEPT = 20
_MOST_FILES_STAMPED = 5000  # in one folder
_EDITORS = (".claude/", ".idea/", ".vscode/")


class Known:
    """A result counts only while the test commands, and the files that git does not hold, are as they were."""

    def __init__(self, root: Path, policy: Policy, local_code: Collection[str] = ()) -> None:
        self._root = root
        self._policy = policy
        self._local_code = list(filter(is_source, local_code))
        self._folder = shared_git_folder(root) / "isdlc/known"

    def recall(self, tree: str) -> Run | None:
        with suppress(OSError, *records.MALFORMED):
            for file in self._folder.glob(f"{tree}-*"):
                if file == self._file(tree) and file.stat().st_mtime > time.time() - _KEPT_SECONDS:
                    run = records.decode(file.read_bytes(), Run)
                    run.inherited = run.unconfirmed = True
                    run.unsteady = []
                    return run
        return None

    def keep(self, run: Run) -> None:
        if run.fault or run.inherited or run.asked is not None:
            return
        with suppress(OSError):  # another command may be tidying too
            write_atomic(self._file(run.tree), records.encode(run))
            for old in sorted(self._folder.glob("*.json"), key=os.path.getmtime)[:-_MOST_KEPT]:
                old.unlink()

    def _file(self, tree: str) -> Path:
        key = digest(prefix_of(self._root), list(self._policy.suites), self.surroundings)
        return self._folder / f"{tree}-{key}.json"

    @cached_property
    def surroundings(self) -> str:
        return surroundings_of(self._root, self._local_code)


def surroundings_of(root: Path, local_code: Collection[str] = ()) -> str:
    """A digest of what a run is lent: the installed packages, and the files that git ignores."""
    top, prefix = checkout_of(root) or root, prefix_of(root)
    marks = []
    for path in sorted([*local_files(top), *(prefix + name for name in local_code)]):
        name, path = path.removeprefix(prefix), path.rstrip("/")
        if is_worth_lending(top / path, path) and not (is_own_document(name) or is_set_up(name)):
            marks += [] if name.startswith(_EDITORS) else [(path, sorted(_marks_of(top / path)))]
    return digest(marks)


def packages_in(environment: Path) -> list[str]:
    """Of a Python installation. The names of their folders hold their versions."""
    patterns = ("lib/python*/*-packages/*-info", "Lib/site-packages/*-info")
    return sorted(folder.name for pattern in patterns for folder in environment.glob(pattern))


def _marks_of(path: Path) -> Iterator[str]:
    """The same in a worktree, which has copies of these files or links to them."""
    files: Iterator[Path] = iter([path])
    if path.name == "node_modules":
        files = (file for pattern in ("[!.]*/package.json", "@*/*/package.json") for file in path.glob(pattern))
    elif is_environment(path):
        yield from packages_in(path)
        return
    elif path.is_dir():
        inside = islice(path.rglob("*"), _MOST_FILES_STAMPED)
        files = (file for file in inside if file.is_file() and not is_by_product(file.relative_to(path).as_posix()))
    for file in files:
        with suppress(OSError):
            found = file.stat()
            yield f"{file.relative_to(path)} {found.st_size} {found.st_mtime_ns}"


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
