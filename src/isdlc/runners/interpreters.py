"""The Python that a project's own commands run on."""

import os
import sys
from pathlib import Path

from isdlc.project.quoting import shell_word

VIRTUAL_ENVIRONMENTS = (".venv", "venv", "env")


def interpreters(root: Path) -> list[str]:
    """The project's own environment if it has one, since no other holds its dependencies."""
    import shutil

    inside = ("Scripts", "python.exe") if sys.platform == "win32" else ("bin", "python")
    own = [os.path.join(folder, *inside) for folder in VIRTUAL_ENVIRONMENTS]
    return [path for path in own if (root / path).exists()] or list(filter(shutil.which, ("python", "python3")))


def ask_python(root: Path, python: str, program: str, *arguments: str) -> str:
    """What one of those interpreters prints."""
    import subprocess  # here, since printing a brief loads the runners and starts no process

    line = " ".join(map(shell_word, [python, "-c", program, *arguments]))
    return subprocess.run(line, shell=True, cwd=root, capture_output=True, text=True).stdout.strip()


def python_with_tools(root: Path) -> tuple[str, list[str]]:
    """The interpreter to use, which is one with pytest if there is any, and the tools that it has."""
    probe = "import sys, importlib.util as u; print(*filter(u.find_spec, sys.argv[1:]))"
    found = {python: ask_python(root, python, probe, "pytest", "ruff", "mypy").split() for python in interpreters(root)}
    python = next((python for python, tools in found.items() if "pytest" in tools), next(iter(found), "python"))
    return python, found.get(python, [])
