"""What a project is written in and how it is checked, from its files."""

import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from posixpath import splitext
from typing import NamedTuple

from isdlc.project.process import shell_word
from isdlc.scan.files import project_files
from isdlc.scan.kinds import is_source

_LANGUAGES = {
    ".py": "Python",
    ".js": "JavaScript",
    ".mjs": "JavaScript",
    ".cjs": "JavaScript",
    ".ts": "TypeScript",
    ".tsx": "TypeScript",
    ".go": "Go",
    ".rs": "Rust",
    ".java": "Java",
}
_OTHER_RUNNERS = {
    "package.json": "npm test",
    "go.mod": "go test ./...",
    "Cargo.toml": "cargo test",
    "pom.xml": "mvn -B test",
}
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", *_OTHER_RUNNERS)


class Stack(NamedTuple):
    languages: list[str]
    source_folders: list[str]
    test_folders: list[str]
    manifests: list[str]
    guides: list[str]
    tests: str
    lint: str
    types: str
    warnings: list[str]


def detect(root: Path) -> Stack:
    files = project_files(root)
    sources = [path for path in files if is_source(path)]
    languages = _by_count([_LANGUAGES.get(splitext(path)[1], "") for path in sources])
    folders = _by_count([path.partition("/")[0] for path in sources if "/" in path])
    commands = ("", "", "")
    warnings: list[str] = []
    other = next((command for manifest, command in _OTHER_RUNNERS.items() if manifest in files), "")
    if languages[:1] == ["Python"] or (not other and "pyproject.toml" in files):
        commands, warnings = _python_commands(root, files)
    elif other:
        commands = (other, "", "")
    else:
        warnings = ["No test command was found. Set tests.command before the first build."]
    return Stack(
        languages,
        [name for name in folders if "test" not in name and name not in ("docs", "examples")][:4],
        [name for name in folders if "test" in name][:2],
        [name for name in _MANIFESTS if name in files],
        [path for path in files if path.upper().startswith(("CONTRIBUTING.", "AGENTS.MD"))],
        *commands,
        warnings,
    )


def _by_count(names: list[str]) -> list[str]:
    return [name for name, _ in Counter(filter(None, names)).most_common()]


def _python_commands(root: Path, files: list[str]) -> tuple[tuple[str, str, str], list[str]]:
    found = {python: _modules_of(root, python) for python in _interpreters(root)}
    python = next((python for python, modules in found.items() if "pytest" in modules), None)
    warnings = []
    if not python:
        python = next(iter(found), "python")
        warnings.append(f"pytest is not installed for {python}. Install it before the first build.")
    launch = f"{shell_word(python)} -m"
    settings = (root / "pyproject.toml").read_bytes() if "pyproject.toml" in files else b""

    def wanted(tool: str, *own_files: str) -> bool:
        configured = f"[tool.{tool}".encode() in settings or any(name in files for name in own_files)
        if configured and tool not in found.get(python, []):
            warnings.append(f"{tool} is configured but not installed for {python}, so it is left out.")
        return configured and tool in found.get(python, [])

    lint = f"{launch} ruff check --output-format=concise ." if wanted("ruff", "ruff.toml", ".ruff.toml") else ""
    types = f"{launch} mypy ." if wanted("mypy", "mypy.ini", ".mypy.ini") else ""
    return (f"{launch} pytest -q --junitxml={{junit}}", lint, types), warnings


def _interpreters(root: Path) -> list[str]:
    """The project's own environment if it has one, since no other holds its dependencies."""
    inside = ("Scripts", "python.exe") if sys.platform == "win32" else ("bin", "python")
    own = [os.path.join(folder, *inside) for folder in (".venv", "venv", "env")]
    return [path for path in own if (root / path).exists()] or list(filter(shutil.which, ("python", "python3")))


def _modules_of(root: Path, python: str) -> list[str]:
    probe = "import importlib.util as u; print(*filter(u.find_spec, ['pytest', 'ruff', 'mypy']))"
    line = f'{shell_word(python)} -c "{probe}"'
    return subprocess.run(line, shell=True, cwd=root, capture_output=True, text=True).stdout.split()
