"""The JSON events of Rust's test harness, among the lines in which cargo names each target."""

import json
import re
from pathlib import Path
from posixpath import dirname

from isdlc.gates.runs.results import Outcome, Report

_OUTCOMES: dict[str, Outcome] = {"ok": "passed", "failed": "failed", "ignored": "skipped"}


def read(path: Path, root: Path, report: Report) -> None:
    target = ""
    for line in path.read_text("utf-8", "replace").splitlines():
        if running := re.match(r"\s*Running (?:unittests )?(\S+) \(.*?([\w-]+)-\w+(?:\.exe)?\)", line):
            target = _in_workspace(root, running[1].replace("\\", "/"), running[2])
        elif line.startswith('{ "type": "test"') and (event := json.loads(line))["event"] in _OUTCOMES:
            reason = event.get("stdout", "").partition("stack backtrace")[0].partition("note: run with")[0]
            report.add(
                _identity(root, target, event["name"]),
                _OUTCOMES[event["event"]],
                re.sub(r"(?s).*?panicked", "", reason),
            )


def _in_workspace(root: Path, target: str, crate: str) -> str:
    """Cargo gives a target's path from its own package."""
    found = [file.relative_to(root).as_posix() for depth in ("", "*/", "*/*/") for file in root.glob(depth + target)]
    own = [file for file in found if f"/{crate}/" in f"/{file}".replace("-", "_")]
    return (own or found or [target])[0]


def _identity(root: Path, target: str, name: str) -> str:
    if documented := re.fullmatch(r"(\S+) - (.*?) ?\(line \d+\).*", name):  # without the line, which moves
        return f"{documented[1]}::{documented[2] or 'crate'}::doctest"
    parts = name.split("::")
    for cut in range(len(parts) - 1, 0, -1):
        stem = "/".join([dirname(target), *parts[:cut]])
        for file in (f"{stem}.rs", f"{stem}/mod.rs"):
            if (root / file).is_file():
                return "::".join([file, *parts[cut:]])
    return f"{target}::{name}"
