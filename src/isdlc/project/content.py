"""The packaged workflows, briefs and templates."""

from pathlib import Path

from isdlc.project.files import read_text
from isdlc.project.layout import HOME, Project

PACKAGED = Path(__file__).parent.parent / "content"


def read_content(project: Project, name: str) -> str:
    return read_text(content_path(project, name))


def filled(project: Project, name: str, /, **values: str) -> str:
    """A template with its `$names` replaced. Any other dollar sign stays as it is."""
    from string import Template

    return Template(read_content(project, name)).safe_substitute(values)


def content_files(project: Project, pattern: str) -> list[Path]:
    """The packaged files that match, and then the project's own."""
    return [file for top in (PACKAGED, project.root / HOME) for file in top.glob(pattern)]


def content_path(project: Project, name: str) -> Path:
    """A file under `.isdlc/` overrides the packaged one of the same name."""
    override = project.root / HOME / name
    return override if override.is_file() else PACKAGED / name
