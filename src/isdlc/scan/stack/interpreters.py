"""The Python that a project's own commands run on."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from isdlc.project.quoting import shell_word

VIRTUAL_ENVIRONMENTS = (".venv", "venv", "env")


def interpreters(root: Path) -> list[str]:
    """The project's own environment if it has one, since no other holds its dependencies."""
    inside = ("Scripts", "python.exe") if sys.platform == "win32" else ("bin", "python")
    own = [os.path.join(folder, *inside) for folder in VIRTUAL_ENVIRONMENTS]
    return [path for path in own if (root / path).exists()] or list(filter(shutil.which, ("python", "python3")))


def ask_python(root: Path, python: str, program: str, *arguments: str) -> str:
    """What one of those interpreters prints."""
    line = " ".join(map(shell_word, [python, "-c", program, *arguments]))
    return subprocess.run(line, shell=True, cwd=root, capture_output=True, text=True).stdout.strip()
