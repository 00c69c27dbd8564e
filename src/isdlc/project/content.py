"""The packaged workflows, briefs and templates."""

from pathlib import Path

from isdlc.project.layout import HOME, Project

PACKAGED = Path(__file__).parent.parent / "content"


def content_path(project: Project, name: str) -> Path:
    """A file under `.isdlc/` overrides the packaged one of the same name."""
    override = project.root / HOME / name
    return override if override.is_file() else PACKAGED / name
