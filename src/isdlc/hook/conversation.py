"""What we remember of one conversation. It lives in the cache, since add and analyze never write the state."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from isdlc.project.files import write_atomic
from isdlc.project.layout import CACHE, Project
from isdlc.project.locks import locked


class Memory:
    driving = False  # it has taken on a build, and has not yet been let go
    menu = False  # one of our menus is before the person
    analyzing = ""  # the item at the roundtable
    unattended = False  # the person chose not to be asked about it
    answered_at = ""  # how far that analysis had come when the person last spoke


class Event(NamedTuple):
    data: dict[str, Any]
    project: Project
    agent_prefix: str  # a plugin's agents go by another name

    @property
    def name(self) -> str:
        return str(self.data["hook_event_name"])

    @property
    def session(self) -> str:
        return str(self.data.get("session_id", ""))

    @property
    def given(self) -> dict[str, Any]:
        return dict(self.data.get("tool_input") or {})

    @property
    def attended(self) -> bool:
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"

    def recall(self) -> Memory:
        memory = Memory()
        with suppress(OSError, ValueError):
            vars(memory).update(json.loads(self._file().read_bytes()))
        return memory

    @contextmanager
    def remembering(self) -> Iterator[Memory]:
        with locked(self.project, "conversation"):
            memory = self.recall()
            yield memory
            write_atomic(self._file(), json.dumps(vars(memory)))

    def _file(self) -> Path:
        return self.project.root / CACHE / "conversations" / f"{re.sub(r'[^A-Za-z0-9-]', '', self.session)[:80]}.json"
