"""The outcome of the last check, which stands for as long as nothing that it rests on has changed."""

import os
import time
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from isdlc.check.outcome import Outcome
from isdlc.project import records
from isdlc.project.files import write_atomic
from isdlc.project.stamps import installation, stamp
from isdlc.project.worktrees import git_folder
from isdlc.proof.known import digest, packages_in, surroundings_of

_KEPT_SECONDS = 86_400
_SET_BY_SHELLS = ("_", "SHLVL", "PWD", "OLDPWD", "COLUMNS", "LINES")


class _Kept(Struct):
    key: str
    outcome: Outcome


class Memory:
    def __init__(self, root: Path, *question: object) -> None:
        variables = sorted(pair for pair in os.environ.items() if pair[0] not in _SET_BY_SHELLS)
        tools = [(stamp(folder), packages_in(Path(folder).parent)) for folder in os.get_exec_path()]
        self._key = digest(str(root), question, surroundings_of(root), variables, tools, installation())
        self._file = git_folder(root) / "isdlc/last-check.json"

    def recall(self) -> Outcome | None:
        with suppress(OSError, *records.MALFORMED):
            kept = records.decode(self._file.read_bytes(), _Kept)
            if kept.key == self._key and self._file.stat().st_mtime > time.time() - _KEPT_SECONDS:
                return kept.outcome
        return None

    def keep(self, outcome: Outcome) -> None:
        if outcome.verdict != "unknown":
            write_atomic(self._file, records.encode(_Kept(self._key, outcome)))
