"""Results by tree and command, so that nothing is run twice on an unchanged tree."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeVar

from isdlc.project import records
from isdlc.project.files import write_atomic

Result = TypeVar("Result")
RESULTS = "results"
# "asking" comes before a detached "worker" has run; "looking" never runs anything and never takes a hand-over.
Role = Literal["", "asking", "worker", "looking"]


class NeedsRun(Exception):
    """A result is missing, and this process was not to produce it."""


class Ledger:
    def __init__(self, folder: Path, rerun: bool = False, role: Role = "") -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.rerun = rerun
        self._role = role
        self._known: dict[Path, object] = {}

    def path(self, tree: str, *command: str) -> Path:
        return self.folder / f"{tree}-{hashlib.sha256(repr(command).encode()).hexdigest()[:12]}.json"

    def fresh(self, path: Path, shape: type[Result]) -> Result | None:
        """What this very process has read or made."""
        known = self._known.get(path)
        return known if isinstance(known, shape) else None

    def stored(self, path: Path, shape: type[Result]) -> Result | None:
        for file in (path.with_suffix(".once"), path):
            with suppress(OSError, *records.MALFORMED):
                self._known[path] = result = records.decode(file.read_bytes(), shape)
                if file != path and self._role in ("", "asking"):
                    file.unlink()
                return result
        return None

    def make(self, path: Path, produce: Callable[[], Result], conclusive: Callable[[Result], bool]) -> Result:
        """A result that proves nothing is not kept; a worker only hands it over."""
        if self._role in ("asking", "looking"):
            raise NeedsRun
        self._known[path] = result = produce()
        if conclusive(result) or self._role == "worker":
            write_atomic(path if conclusive(result) else path.with_suffix(".once"), records.encode(result))
        return result

    def keep(self, path: Path, result: object) -> None:
        self._known[path] = result
        write_atomic(path, records.encode(result))

    def forget(self, tree: str) -> None:
        for path in self.folder.glob(f"{tree}-*"):
            path.unlink()
