"""Several projects in one repository. Each is a folder with its own backlog, settings and state."""

import os
from pathlib import Path

from isdlc.project.errors import Choice, Question
from isdlc.project.layout import BACKLOG, CACHE, HOME, Project, find_root

REGISTRY = f"{HOME}/projects.toml"
SELECTION = f"{CACHE}/selected-project"


def top_of(start: Path) -> Path | None:
    for folder in (start, *start.parents):
        if (folder / REGISTRY).exists():
            return folder
        if (folder / ".git").exists():
            break
    return None


def registered(top: Path) -> dict[str, str]:
    """Each project's folder, by name."""
    from isdlc.project.config import Registry
    from isdlc.project.toml_files import read_toml

    return read_toml(top / REGISTRY, Registry).projects if (top / REGISTRY).exists() else {}


def selected(top: Path) -> str:
    return (top / SELECTION).read_text(encoding="utf-8") if (top / SELECTION).exists() else ""


def find_project(start: Path, name: str | None = None, must_choose: bool = False) -> Project:
    """By name, else by the working directory, else the selected one."""
    top = top_of(start)
    if not top and not name:
        return Project(find_root(start))
    top = top or find_root(start)
    projects = registered(top)
    around = [key for key, folder in projects.items() if start.is_relative_to(top / folder)]
    chosen = name or max(around, key=lambda key: len(projects[key]), default=selected(top))
    if chosen in projects:
        return Project(Path(os.path.normpath(top / projects[chosen])), name=chosen, top=top)
    if name or (must_choose and projects and not (top / BACKLOG).exists()):
        raise Question(
            "ERR-PROJECT-001",
            f'There is no project "{name}".' if name else "This repository has several projects.",
            f"Give --project with one of: {', '.join(projects)}." if projects else "Run `isdlc project add DIR`.",
            [Choice(key, "project", key) for key in projects],
        )
    return Project(top)
