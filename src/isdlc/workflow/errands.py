"""Work that begins from a target and not from a backlog item: generating tests, and upgrading."""

from pathlib import Path

from isdlc.backlog.add import Request, add
from isdlc.backlog.catalog import Catalog
from isdlc.backlog.store import changing
from isdlc.project.config import require_settings
from isdlc.project.constitution import require_articles
from isdlc.project.errors import Refusal
from isdlc.project.layout import CONFIG, Project
from isdlc.scan.stack import dependency
from isdlc.workflow.start import require_idle_or
from isdlc.workflow.state import load_state


def tests_item(project: Project, path: str, in_worktree: bool) -> str:
    if not require_settings(project).has_coverage:
        fix = f"Have tests.command in {CONFIG} write it to {{coverage}}. "
        fix += "For pytest, add --cov --cov-report=xml:{coverage}."
        raise Refusal("ERR-TEST-002", "Coverage is not measured, so nothing says what is untested.", fix)
    target = Path(path).resolve() if path and Path(path).exists() else (project.root / path).resolve()
    if not target.exists() or not target.is_relative_to(project.root.resolve()):
        raise Refusal("ERR-TEST-002", f"{path} is not in this project.", "Name a source file or folder, or none.")
    path = "/".join(target.relative_to(project.root.resolve()).parts)
    return _item_for(project, f"Add tests for {path or 'uncovered code'}", path, in_worktree)


def upgrade_item(project: Project, target: str, in_worktree: bool) -> str:
    name = dependency.name_of(target)
    if not dependency.declarations(project.root, name):
        raise Refusal("ERR-UPGRADE-001", f'No manifest declares "{name}".', "Give its name as the manifest spells it.")
    return _item_for(project, f"Upgrade {target.strip()}", target, in_worktree)


def _item_for(project: Project, title: str, target: str, in_worktree: bool) -> str:
    """The open item for this errand, so that the same command resumes it; or a new one."""
    require_articles(project)
    alike = [item for item in Catalog(project).items() if item.title == title or item.title.startswith(f"{title} (")]
    slug = next((item.slug for item in alike if item.status != "done" and "target" in item.meta.data), None)
    if not in_worktree:
        require_idle_or(load_state(project), slug)
    if not slug:
        slug = str(add(project, Request(f"{title} ({len(alike) + 1})" if alike else title)).item.slug)
        with changing(project, slug) as meta:
            meta.data["target"] = target
    return slug
