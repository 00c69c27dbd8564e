"""Tables of what was slow to work out. One that is missing, damaged or from another installation is empty."""

import marshal
from contextlib import suppress
from pathlib import Path
from typing import Any

from isdlc.project.errors import Refusal
from isdlc.project.files import write_atomic
from isdlc.project.layout import CACHE, Project
from isdlc.project.locks import locked
from isdlc.project.stamps import installation


def load_table(project: Project, name: str) -> dict[Any, Any]:
    with suppress(OSError, ValueError, EOFError, TypeError):
        writer, table = marshal.loads(_path(project, name).read_bytes())
        if writer == installation() and isinstance(table, dict):
            return table
    return {}


def save_table(project: Project, name: str, table: dict[Any, Any]) -> None:
    """If it can be done at once. A command that only reads must neither wait nor fail for it."""
    with suppress(OSError, Refusal, ValueError), locked(project, name, wait=0):
        write_atomic(_path(project, name), marshal.dumps((installation(), table)))


def _path(project: Project, name: str) -> Path:
    return project.root / CACHE / f"{name}-{marshal.version}.marshal"
