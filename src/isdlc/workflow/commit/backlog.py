"""BACKLOG.md goes with a build only if the build's own line is all that is new in it.

Other ideas must not leave with the branch. Committing the one line alone would leave the file modified, and git would
then refuse to switch branches or to pull. So in that case the whole file stays uncommitted, as it was.
"""

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.lines.document import Document
from isdlc.project import git
from isdlc.project.layout import BACKLOG, Project

_OUR_HEADINGS = ("# Backlog", "## Open", "## Completed")


def differs_only_by_item(project: Project, slug: str, commit: str, version: str | None = None) -> bool:
    """Between the commit's backlog and another commit's, or else the one on disk."""
    catalog = Catalog(project)
    own = {entry.text for entry in catalog.lines_of(slug)}

    def stored(name: str) -> Document:
        return Document(git.stored_text(project.root, f"{name}:./{BACKLOG}") or "")

    def other_lines(document: Document) -> list[str]:
        lines = list(document.lines)
        for entry in document.entries:
            if entry.folder == slug or (not entry.folder and entry.text in own):
                nested = [other.line for other in document.entries if entry.line < other.line < entry.end]
                end = min(nested, default=entry.end)
                lines[entry.line : end] = [""] * (end - entry.line)
        return [line.strip() for line in lines if line.strip() and line.strip() not in _OUR_HEADINGS]

    return other_lines(stored(commit)) == other_lines(stored(version) if version else catalog.document)
