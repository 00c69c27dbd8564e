"""The lint and type commands of each kind of project, from its files."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from isdlc.project.quoting import shell_word
from isdlc.runners.interpreters import python_with_tools
from isdlc.runners.npm import dependencies, read_package


class Checkers(NamedTuple):
    lint: str = ""
    types: str = ""
    warnings: tuple[str, ...] = ()


def _python(root: Path, files: list[str]) -> Checkers:
    python, installed = python_with_tools(root)
    launch, warnings = f"{shell_word(python)} -m", []
    settings = (root / "pyproject.toml").read_bytes() if "pyproject.toml" in files else b""

    def wanted(tool: str, *own_files: str) -> bool:
        configured = f"[tool.{tool}".encode() in settings or any(name in files for name in own_files)
        if configured and tool not in installed:
            warnings.append(f"{tool} is configured but not installed for {python}, so it is left out.")
        return configured and tool in installed

    lint = (
        f"{launch} ruff check --no-fix --output-format=concise ." if wanted("ruff", "ruff.toml", ".ruff.toml") else ""
    )
    # A path would override the files that the project has chosen.
    has_files = re.search(rb"(?ms)^\[tool\.mypy\](?:(?!^\[).)*^(?:files|packages) *=", settings)
    types = f"{launch} mypy --no-pretty{'' if has_files else ' .'}" if wanted("mypy", "mypy.ini", ".mypy.ini") else ""
    return Checkers(lint, types, tuple(warnings))


def _javascript(root: Path, files: list[str]) -> Checkers:
    package = read_package(root)
    lint = "npm run --silent lint" if "lint" in (package.get("scripts") or {}) else ""
    has_types = "tsconfig.json" in files and "typescript" in dependencies(package)
    return Checkers(lint, "npx --no-install tsc --noEmit" if has_types else "")


BY_LANGUAGE: dict[str, Callable[[Path, list[str]], Checkers]] = {
    "Python": _python,
    "JavaScript": _javascript,
    "Go": lambda _root, _files: Checkers("go vet ./..."),
}
