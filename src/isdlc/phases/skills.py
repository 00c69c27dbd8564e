"""A team's own guidance, bound to phases."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import field

from isdlc.phases.definition import load_workflow, workflow_names
from isdlc.project.errors import Choice, Question, Refusal
from isdlc.project.files import read_exact, write_atomic
from isdlc.project.frontmatter import read_page, read_pages
from isdlc.project.layout import HOME, Project
from isdlc.project.locks import locked
from isdlc.project.numbering import is_among
from isdlc.project.toml_files import Section, read_toml, write_table

_FOLDER = f"{HOME}/skills"
_BINDINGS = f"{HOME}/skills.toml"
_LONGEST_QUOTED = 4000


class _Bindings(Section, frozen=True):
    version: Literal[1] = 1
    phases: dict[str, list[str]] = field(default_factory=dict)  # by skill


class Skill(NamedTuple):
    name: str
    description: str
    phases: list[str]


def guidance(project: Project, phase_id: str) -> list[str]:
    """For a brief. A long skill is pointed to and not quoted."""
    names = [name for name, phases in _bindings(project).items() if is_among(phase_id, phases)]
    pages = read_pages(project, [project.root / _FOLDER / f"{name}.md" for name in names])
    return [
        f"Team guidance, {name}:\n{page.body}"
        if len(page.body) <= _LONGEST_QUOTED
        else f"Team guidance, {name}: read `{_FOLDER}/{name}.md`."
        for name, page in zip(names, pages, strict=True)
    ]


def list_skills(project: Project) -> list[Skill]:
    return [
        Skill(name, str(read_page(project.root / _FOLDER / f"{name}.md").fields.get("description")), phases)
        for name, phases in _bindings(project).items()
    ]


def add_skill(project: Project, path: Path, phases: Sequence[str], overwrite: bool) -> str:
    page = read_page(path / "SKILL.md" if path.is_dir() else path)
    name = str(page.fields.get("name", ""))
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{1,63}", name):
        raise page.fault("name", "name must be two or more lower-case letters, digits and hyphens")
    if not page.fields.get("description") or not page.body:
        raise page.fault("description", "a skill needs a description, and guidance below its front matter")
    with locked(project, "setup"):
        bindings = _bindings(project)
        if name in bindings and not overwrite:
            choices = [Choice("Replace it", "overwrite")]
            raise Question("ERR-SKILL-001", f"There is a skill {name} already.", "Use --overwrite.", choices)
        bindings[name] = _known_phases(project, phases) or bindings.get(name, [])
        write_atomic(project.root / _FOLDER / f"{name}.md", read_exact(page.path))
        _save(project, bindings)
    return name


def wire_skill(project: Project, name: str, phases: Sequence[str]) -> None:
    with locked(project, "setup"):
        _save(project, _with(project, name) | {name: _known_phases(project, phases)})


def remove_skill(project: Project, name: str, keep_file: bool) -> None:
    with locked(project, "setup"):
        _save(project, {other: phases for other, phases in _with(project, name).items() if other != name})
        if not keep_file:
            (project.root / _FOLDER / f"{name}.md").unlink(missing_ok=True)


def _with(project: Project, name: str) -> dict[str, list[str]]:
    if name not in (bindings := _bindings(project)):
        raise Refusal("ERR-SKILL-002", f'There is no skill "{name}".', "Run `isdlc skill list`.")
    return bindings


def _known_phases(project: Project, given: Sequence[str]) -> list[str]:
    ids = sorted({phase.id for name in workflow_names(project) for phase in load_workflow(project, name).phases})
    phases = [word.zfill(2) for entry in given for word in re.split(r"[,\s]+", entry) if word]
    if wrong := [phase for phase in phases if not any(is_among(one, [phase]) for one in ids)]:
        raise Refusal("ERR-SKILL-003", f'There is no phase "{wrong[0]}".', f"Use a number or one of: {', '.join(ids)}.")
    return phases


def _bindings(project: Project) -> dict[str, list[str]]:
    path = project.root / _BINDINGS
    return read_toml(path, _Bindings).phases if path.exists() else {}


def _save(project: Project, bindings: dict[str, list[str]]) -> None:
    write_table(project.root / _BINDINGS, "phases", bindings)
