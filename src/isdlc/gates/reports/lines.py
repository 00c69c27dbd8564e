"""What our own reporters for unittest, node:test and Mocha write: a JSON line for each test."""

import json
from pathlib import Path

from isdlc.gates.runs.results import Report


def read(path: Path, root: Path, report: Report) -> None:
    for line in map(json.loads, path.read_bytes().splitlines()):
        report.add(line["id"], line["outcome"], line["reason"])
