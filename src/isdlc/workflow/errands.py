"""Work that begins from a target and not from a backlog item: running tests, generating them, upgrading."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from isdlc.backlog.add import Request, add
from isdlc.backlog.catalog import Catalog
from isdlc.backlog.store import changing
from isdlc.gates.reports.coverage import read_coverage
from isdlc.gates.suite import Place, run_suites
from isdlc.project.constitution import require_articles
from isdlc.project.errors import Refusal
from isdlc.project.layout import CONFIG, Project
from isdlc.project.locks import locked
from isdlc.project.worktrees import own_code_first
from isdlc.scan import dependency
from isdlc.scan.kinds import is_test_like
from isdlc.workflow.begin import require_settings
from isdlc.workflow.start import require_idle_or
from isdlc.workflow.state import load_state


class TestResult(NamedTuple):
    passed: bool
    counts: dict[str, int]
    failures: dict[str, str]
    coverage: float | None  # percent of lines
    notes: list[str]


def run_tests(project: Project) -> TestResult:
    settings = require_settings(project)
    with locked(project, "tests", wait=None), tempfile.TemporaryDirectory(prefix="isdlc-") as folder:
        run = run_suites(
            settings, Place(project.root, own_code_first(project.root), project.tell), "", Path(folder, "run")
        )
        files = {file: lines for report in Path(folder).iterdir() for file, lines in read_coverage(report).items()}
    if run.fault:
        raise Refusal("ERR-TEST-001", run.fault.message, run.fault.fix)
    ran = [hit for file, lines in files.items() if not is_test_like(file) for hit in lines.values()]
    notes = [f"{command} writes no report, so it counts as one test." for command in run.blind]
    counts = {kind: count for kind, count in run.counts().items() if count or kind in ("passed", "failed")}
    return TestResult(not run.failures, counts, run.failures, 100 * sum(ran) / len(ran) if ran else None, notes)


def tests_item(project: Project, path: str) -> str:
    if not require_settings(project).has_coverage:
        fix = f"Have tests.command in {CONFIG} write it to {{coverage}}. "
        fix += "For pytest, add --cov --cov-report=xml:{coverage}."
        raise Refusal("ERR-TEST-002", "Coverage is not measured, so nothing says what is untested.", fix)
    target = Path(path).resolve() if path and Path(path).exists() else (project.root / path).resolve()
    if not target.exists() or not target.is_relative_to(project.root.resolve()):
        raise Refusal("ERR-TEST-002", f"{path} is not in this project.", "Name a source file or folder, or none.")
    path = "/".join(target.relative_to(project.root.resolve()).parts)
    return _item_for(project, f"Add tests for {path or 'uncovered code'}", path)


def upgrade_item(project: Project, target: str) -> str:
    name = dependency.name_of(target)
    if not dependency.declarations(project.root, name):
        raise Refusal("ERR-UPGRADE-001", f'No manifest declares "{name}".', "Give its name as the manifest spells it.")
    return _item_for(project, f"Upgrade {target.strip()}", target)


def _item_for(project: Project, title: str, target: str) -> str:
    """The open item for this errand, so that the same command resumes it; or a new one."""
    require_articles(project)
    alike = [item for item in Catalog(project).items() if item.title == title or item.title.startswith(f"{title} (")]
    slug = next((item.slug for item in alike if item.status != "done" and "target" in item.meta.data), None)
    require_idle_or(load_state(project), slug)
    if not slug:
        slug = str(add(project, Request(f"{title} ({len(alike) + 1})" if alike else title)).item.slug)
        with changing(project, slug) as meta:
            meta.data["target"] = target
    return slug
