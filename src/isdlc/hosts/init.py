"""`init`: writes what is missing from what the project's files show, and overwrites nothing."""

import json
import shutil
from collections.abc import Collection
from typing import NamedTuple

from isdlc.hosts import claude, others
from isdlc.hosts.placing import Piece, place, remove
from isdlc.hosts.settings import install_settings, load_settings, remove_settings
from isdlc.project.config import Suite, load_config
from isdlc.project.constitution import load_articles
from isdlc.project.content import PACKAGED, filled
from isdlc.project.files import read_exact, read_text, write_atomic
from isdlc.project.layout import CONFIG, CONSTITUTION, HOME, LOCAL_SETTINGS, Project
from isdlc.project.locks import locked
from isdlc.project.managed import block_in
from isdlc.project.process import shell_word
from isdlc.scan.stack import Stack, detect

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
    files = {CONFIG: _config(project, stack)} | ({} if project.top else {CONSTITUTION: _constitution(project, stack)})
    for template in sorted((PACKAGED / "ci").glob("*.yml")) if ci else ():
        files[f".github/workflows/{template.name}"] = read_text(template)
    with locked(project, "setup"):
        written = [name for name in files if not (project.root / name).exists()]
        for name in written:
            write_atomic(project.root / name, files[name])
        written += [_IGNORE] if _ignore_local_files(project) else []
        written += place(project, pieces)
        written += [LOCAL_SETTINGS] if for_claude and install_settings(project) else []
    tests = load_config(project).tests
    notes = [warning for _, found in stack.suites for warning in found.warnings if CONFIG in written]
    if not tests.command:
        notes.append(f"No test command was found. Set tests.command in {CONFIG} before the first build.")
    if tests.command and not tests.has_report:
        notes.append("The test command writes no report, so only its exit code can be checked.")
    notes += _edited(project, pieces)
    if not load_articles(project):
        notes.append(f"{CONSTITUTION} is empty or a template. Fill it in, or delete it and run init again.")
    return Setup(written, [name for name in (*files, _IGNORE) if name not in written], tests.command, notes)


def uninstall(project: Project) -> tuple[list[str], list[str]]:
    """What was removed, and notes. The backlog, documents and settings are the user's, and stay."""
    pieces = pieces_for(project, ["claude", *others.HOSTS])
    with locked(project, "setup"):
        removed = ([LOCAL_SETTINGS] if remove_settings(project) else []) + remove(project, pieces[::-1])
    return removed, _edited(project, pieces)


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


def write_constitution(project: Project) -> None:
    if not (project.root / CONSTITUTION).exists():
        write_atomic(project.root / CONSTITUTION, _constitution(project, detect(project.root)._replace(suites=[])))


def fill_in_test_command(project: Project, stack: Stack) -> list[str]:
    """A project that was empty at `init` may have a runner now. An empty setting is nobody's edit."""
    path = project.root / CONFIG
    if not (stack.suites and path.exists()) or load_config(project).all_suites:
        return []
    with locked(project, "setup"):
        text = read_exact(path)
        found = _config(project, stack._replace(suites=stack.suites[:1], not_tests=[]))
        completed = text.replace('command = ""', found[found.index("command = ") :].partition("\n\n")[0], 1)
        write_atomic(path, completed)
    return [CONFIG] if completed != text else []


def _edited(project: Project, pieces: list[Piece]) -> list[str]:
    return [f"{piece.path} has your edits, so it was left as it is." for piece in pieces if piece.is_edited(project)]


def _ignore_local_files(project: Project) -> bool:
    path = project.root / _IGNORE
    text = read_exact(path) if path.exists() else ""
    missing = [entry for entry in _IGNORED if entry not in text.split()]
    if missing:
        write_atomic(path, text + ("\n" if text[-1:] not in ("", "\n") else "") + "\n".join(missing) + "\n")
    return bool(missing)


def _config(project: Project, stack: Stack) -> str:
    def keys(**values: str | list[str]) -> str:
        return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items() if value)

    def joined(commands: list[tuple[str, str]]) -> str:
        lines = [f"cd {shell_word(folder)} && {line}" if folder else line for folder, line in commands if line]
        return json.dumps(lines if lines[1:] else "".join(lines), ensure_ascii=False)

    suites = [keys(command=found.tests, dir=folder, reports=found.reports) for folder, found in stack.suites]
    main = (suites or ['command = ""\n'])[0] + keys(paths=[f"!/{folder}/**" for folder in stack.not_tests])
    values = {
        "tests": "\n[[suites]]\n".join([main, *suites[1:]]),
        "lint": joined([(folder, found.lint) for folder, found in stack.suites]),
        "types": joined([(folder, found.types) for folder, found in stack.suites]),
        "agent": json.dumps("claude" if shutil.which("claude") else "none"),
    }
    return filled(project, "templates/config.toml", **values)


def _constitution(project: Project, stack: Stack) -> str:
    def paths(names: list[str], suffix: str = "") -> str:
        return ", ".join(f"`{name}{suffix}`" for name in names)

    facts = {
        "It is written in {}.": " and ".join(stack.languages[:2]),
        "Code lives in {}.": paths(stack.source_folders, "/"),
        "Tests live in {}.": paths(stack.test_folders, "/"),
        "The suite runs with {}.": paths([Suite(found.tests, folder).by_hand for folder, found in stack.suites]),
        "Dependencies are declared in {}.": paths(stack.manifests),
        "Follow {}.": paths(stack.guides),
    }
    known = " ".join(sentence.format(value) for sentence, value in facts.items() if value)
    values = {
        "name": project.root.name,
        "facts": known or "It is new: the first change sets its conventions.",
    }
    return filled(project, "templates/constitution.md", **values)
