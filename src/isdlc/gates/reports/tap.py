"""The Test Anything Protocol, versions 12 to 14."""

import re
from pathlib import Path

from isdlc.gates.runs.results import EVERYTHING, Report

_POINT = r"(\s*)(not )?ok\b\s*(\d*)\s*-?\s*((?:\\.|[^#])*?)\s*(?:#\s*(.*))?"


def read(path: Path, root: Path, report: Report) -> None:
    groups: dict[int, str] = {}
    planned, seen, yaml_indent = None, 0, None
    for line in path.read_text("utf-8-sig", "replace").splitlines():
        indent = len(line) - len(line.lstrip())
        if yaml_indent is not None or (indent and line.strip() == "---"):
            yaml_indent = None if (line.strip(), indent) == ("...", yaml_indent) else yaml_indent or indent
        elif subtest := re.match(r"\s*# Subtest: (.*)", line):
            groups = {depth: name for depth, name in groups.items() if depth < indent} | {indent: subtest[1]}
        elif plan := re.match(r"1\.\.(\d+)", line):
            planned = (planned or 0) + int(plan[1])
        elif line.startswith("Bail out!"):
            report.add(EVERYTHING, "unloaded", line)
        elif point := re.fullmatch(_POINT, line):
            seen += not indent
            title = re.sub(r"\\(.)", r"\1", point[4]) or point[3] or str(seen)
            test = "::".join([*(name for depth, name in groups.items() if depth < indent), title])
            skipped = re.match(r"(?i)skip|todo", point[5] or "")
            report.add(test, "skipped" if skipped else "failed" if point[2] else "passed", line)
    if planned != seen and not report.unloaded:
        raise ValueError("the plan does not match the tests that ran")
