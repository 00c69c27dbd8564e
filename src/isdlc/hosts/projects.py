"""`project add`, `scan` and `select`."""

import re
from pathlib import Path
from posixpath import basename, dirname

from isdlc.backlog.slugs import slugify, unused
from isdlc.hosts.drafts import write_constitution
from isdlc.hosts.init import init
from isdlc.project.errors import Refusal
from isdlc.project.files import write_atomic
from isdlc.project.layout import Project
from isdlc.project.locks import locked
from isdlc.project.monorepo import REGISTRY, SELECTION, find_project, registered
from isdlc.project.toml_files import write_table
from isdlc.runners.table import MANIFESTS
from isdlc.scan.files import project_files
from isdlc.scan.stack.detect import NOT_PRODUCT


def add_project(top: Project, folder: Path, name: str | None) -> str:
    folder = folder.resolve()
    if not folder.is_dir() or top.root.resolve() not in folder.parents:
        raise Refusal("ERR-PROJECT-002", f"{folder} is not a folder inside {top.root}.", "Name the project's folder.")
    path = folder.relative_to(top.root.resolve()).as_posix()
    with locked(top, "projects"):
        projects = registered(top.root)
        known = next((key for key, place in projects.items() if place == path), None)
        name = known or (slugify(name) if name else unused(slugify(folder.name), projects))
        if projects.setdefault(name, path) != path:
            raise Refusal("ERR-PROJECT-002", f"{name} is already {projects[name]}.", "Give another --name.")
        write_table(top.root / REGISTRY, "projects", projects)
        write_constitution(top)
    init(find_project(top.root, name), ["none"])
    return name


def scan_projects(top: Project) -> list[str]:
    """Add each folder that has a manifest and is not inside another such folder."""
    found = {dirname(path) for path in project_files(top.root) if basename(path) in MANIFESTS} - {""}
    outermost = [folder for folder in sorted(found) if not any(folder.startswith(f"{other}/") for other in found)]
    return [add_project(top, top.root / folder, None) for folder in outermost if not re.search(NOT_PRODUCT, folder)]


def select_project(top: Project, name: str) -> None:
    find_project(top.root, name)
    with locked(top, "projects"):
        write_atomic(top.root / SELECTION, name)
