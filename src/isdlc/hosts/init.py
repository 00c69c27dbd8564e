"""`init`: writes what is missing from what the project's files show, and overwrites nothing."""

from collections.abc import Collection
from typing import NamedTuple

from isdlc.hosts import claude, others
from isdlc.hosts.drafts import draft_config, draft_constitution
from isdlc.hosts.placing import Piece, edit_notes, place, remove
from isdlc.hosts.settings import install_settings, load_settings, remove_settings
from isdlc.project.config import load_config
from isdlc.project.constitution import load_articles
from isdlc.project.content import PACKAGED
from isdlc.project.files import read_exact, read_text, write_atomic
from isdlc.project.layout import CONFIG, CONSTITUTION, HOME, LOCAL_SETTINGS, Project
from isdlc.project.locks import locked
from isdlc.project.managed import block_in
from isdlc.runners.table import runner_of
from isdlc.scan.stack.detect import detect

_IGNORE = f"{HOME}/.gitignore"
_IGNORED = ("/state*.json", "/cache/")


class Setup(NamedTuple):
    written: list[str]
    kept: list[str]
    test_command: str
    notes: list[str]


def init(project: Project, hosts: Collection[str] = (), ci: bool = False) -> Setup:
    """Also `update`: our own files are refreshed unless the user has edited them."""
    load_config(project)  # whatever does not parse stops us before anything is written
    hosts = hosts or installed_hosts(project) or ["claude"]
    pieces, for_claude = pieces_for(project, hosts), "claude" in hosts
    if for_claude:
        load_settings(project)
    stack = detect(project.root)
    files = {CONFIG: draft_config(project, stack)} | (
        {} if project.top else {CONSTITUTION: draft_constitution(project, stack)}
    )
    for template in sorted((PACKAGED / "ci").glob("*.yml")) if ci else ():
        files[f".github/workflows/{template.name}"] = read_text(template)
    with locked(project, "setup"):
        written = [name for name in files if not (project.root / name).exists()]
        for name in written:
            write_atomic(project.root / name, files[name])
        if _ignore_local_files(project):
            written.append(_IGNORE)
        written += place(project, pieces)
        if for_claude and install_settings(project):
            written.append(LOCAL_SETTINGS)
    tests = load_config(project).tests
    notes = list(stack.warnings) if CONFIG in written else []
    if not tests.command:
        notes.append(f"No test command was found. Set tests.command in {CONFIG} before the first build.")
    if tests.command and not runner_of(tests):
        notes.append("The test command writes no report, so only its exit code can be checked.")
    notes += edit_notes(project, pieces)
    if not load_articles(project):
        notes.append(f"{CONSTITUTION} is empty or a template. Fill it in, or delete it and run init again.")
    return Setup(written, [name for name in (*files, _IGNORE) if name not in written], tests.command, notes)


def uninstall(project: Project) -> tuple[list[str], list[str]]:
    """What was removed, and notes. The backlog, documents and settings are the user's, and stay."""
    pieces = pieces_for(project, ["claude", *others.HOSTS])
    with locked(project, "setup"):
        removed = ([LOCAL_SETTINGS] if remove_settings(project) else []) + remove(project, pieces[::-1])
    return removed, edit_notes(project, pieces)


def installed_hosts(project: Project) -> list[str]:
    gemini = project.root / "GEMINI.md"
    signs = {
        "claude": (project.root / ".claude/skills/isdlc").exists(),
        "codex": (project.root / others.SKILL).exists(),
        "gemini": gemini.exists() and block_in(read_text(gemini)) is not None,
    }
    return [host for host, present in signs.items() if present]


def pieces_for(project: Project, hosts: Collection[str]) -> list[Piece]:
    shared = others.pieces(project, "gemini" in hosts) if set(hosts) & set(others.HOSTS) else []
    return [*(claude.pieces(project) if "claude" in hosts else []), *shared]


def _ignore_local_files(project: Project) -> bool:
    path = project.root / _IGNORE
    text = read_exact(path) if path.exists() else ""
    missing = [entry for entry in _IGNORED if entry not in text.split()]
    if missing:
        write_atomic(path, text + ("\n" if text[-1:] not in ("", "\n") else "") + "\n".join(missing) + "\n")
    return bool(missing)
