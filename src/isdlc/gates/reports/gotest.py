"""The events of `go test -json`."""

import json
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from isdlc.gates.runs.results import Outcome, Report

_OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}


def read(path: Path, root: Path, report: Report) -> None:
    manifest = (root / "go.mod").read_text("utf-8", "replace") if (root / "go.mod").exists() else ""
    module = "".join(re.findall(r"(?m)^module\s+(\S+)", manifest))

    def folder(package: str) -> str:
        return package.split()[0].removeprefix(module).strip("/") or "."

    @cache
    def files(package: str) -> dict[str, str]:
        """The events name only the package, so each function is looked up."""
        return {
            name.decode(): file.relative_to(root).as_posix()
            for file in (root / folder(package)).glob("*_test.go")
            for name in re.findall(rb"(?m)^func (\w+)\(", file.read_bytes())
        }

    said: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    building, broken, failing = "", [], set()
    for line in path.read_text("utf-8", "replace").splitlines():
        if not line.startswith("{"):  # before Go 1.24, the compiler's words are not events
            building = line[2:].split()[0] if line.startswith("# ") else building
            said[building, ""].append(line)
            broken += re.findall(r"^FAIL\s+(\S+) \[\w+ failed\]", line)
            continue
        event = json.loads(line)
        package, test = (event.get("Package") or event.get("ImportPath") or ".").split()[0], event.get("Test", "")
        if "Output" in event:
            said[package, test].append(event["Output"])
        elif test and event["Action"] in _OUTCOMES:
            function, *subtests = test.split("/")
            name = "::".join([files(package).get(function, folder(package)), function, *subtests])
            report.add(name, _OUTCOMES[event["Action"]], _reason(said.pop((package, test), [])))
            failing |= {package} if event["Action"] == "fail" else set()
        elif event["Action"] == "fail" and package not in failing:
            broken.append(package)
    for package in broken:
        report.add(folder(package), "unloaded", _reason(said[package, ""] or said[building, ""]))


def _reason(lines: list[str]) -> str:
    return " ".join(line for line in lines if not re.match(r"\s*(===|---|# |FAIL)", line))
