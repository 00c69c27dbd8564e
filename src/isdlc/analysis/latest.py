"""The item that was last analyzed in this checkout, so that `status` can name it without reading every item."""

from contextlib import suppress

from isdlc.project.errors import Refusal
from isdlc.project.files import read_text, write_atomic
from isdlc.project.layout import CACHE, Project
from isdlc.project.locks import locked

_FILE = f"{CACHE}/latest-analysis"


def remember(project: Project, slug: str) -> None:
    with locked(project, "backlog"):
        write_atomic(project.root / _FILE, slug)


def forget(project: Project, slug: str) -> None:
    if _recall(project) == slug:
        (project.root / _FILE).unlink(missing_ok=True)


def unbuilt(project: Project) -> tuple[str, str] | None:
    """Its slug and status, unless it has been built, closed or removed."""
    if not (slug := _recall(project)):
        return None
    from isdlc.backlog.catalog import Catalog

    with suppress(Refusal):  # `status` must answer even beside a broken backlog
        status = Catalog(project).of(slug).status
        return (slug, status) if status in ("partial", "analyzed") else None
    return None


def _recall(project: Project) -> str:
    with suppress(OSError, Refusal):
        return read_text(project.root / _FILE)
    return ""
