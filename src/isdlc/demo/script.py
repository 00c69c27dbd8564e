"""The demo's repository, and the commands that are run in it."""

import json
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from isdlc.project.content import PACKAGED
from isdlc.project.errors import Refusal
from isdlc.project.files import read_text, write_atomic
from isdlc.project.git import git
from isdlc.project.layout import CONFIG
from isdlc.project.quoting import shell_word

RECORDED_NOTICE = "The worker is a recording, not a model. Git, the tests and the gates are real."


def recording() -> dict[str, Any]:
    return tomllib.loads(read_text(PACKAGED / "demo.toml"))


def write_files(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        write_atomic(root / name, text)


def create_repository(folder: Path | None) -> Path:
    root = (folder or Path(tempfile.mkdtemp(prefix="isdlc-demo-"))).resolve()
    if root.exists() and any(root.iterdir()):
        raise Refusal("ERR-DEMO-001", f"{root} is not empty.", "Name a new folder, or none.")
    write_files(root, recording()["project"])
    # This interpreter is the one that is sure to have pytest.
    command = f"{shell_word(sys.executable)} -m pytest -q --junitxml={{junit}}"
    write_atomic(root / CONFIG, f"[tests]\ncommand = {json.dumps(command, ensure_ascii=False)}\n")
    git(root, "init", "--quiet", "--initial-branch=main")
    local = {"user.name": "isdlc demo", "user.email": "demo@example.invalid", "commit.gpgsign": "false"}
    for key, value in (local | {"core.hooksPath": ".git/hooks"}).items():
        git(root, "config", key, value)
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message", "Parse simple durations")
    return root


def recorded_agent() -> str:
    return f"command:{shell_word(sys.executable)} -m isdlc.demo.worker"


def steps() -> list[list[str]]:
    demo = recording()
    return [
        ["init", "--host", "none"],
        ["add", demo["request"]],
        ["analyze", demo["slug"], "--yes"],
        ["build", demo["slug"], "--yes"],
    ]
