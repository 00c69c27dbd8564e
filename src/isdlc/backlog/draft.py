"""`draft.md`: what was asked for, in the asker's words."""

from isdlc.project.files import read_text
from isdlc.project.layout import Project
from isdlc.project.text import inline

FILE = "draft.md"


def new_draft(title: str, text: str) -> str:
    body = f"\n{text.strip()}\n" if text.strip() else ""
    return f"# {inline(title)}\n{body}"


def read_draft(project: Project, slug: str) -> str:
    path = project.item_dir(slug) / FILE
    return read_text(path) if path.exists() else ""
