"""Jest's JSON, which Vitest writes too."""

import json
import os
from pathlib import Path

from isdlc.gates.runs.results import Report


def read(path: Path, root: Path, report: Report) -> None:
    for file in json.loads(path.read_bytes())["testResults"]:
        name = Path(os.path.relpath(root / file["name"], root)).as_posix()
        cases = file["assertionResults"]
        if file["status"] == "failed" and not any(case["status"] == "failed" for case in cases):
            report.add(name, "unloaded", file.get("message", "").replace("● Test suite failed to run", ""))
        for case in cases:
            test = "::".join(filter(None, [name, *case["ancestorTitles"], case["title"]]))
            reason = "".join(case.get("failureMessages") or ()).partition("\n    at ")[0]
            report.add(test, case["status"] if case["status"] in ("passed", "failed") else "skipped", reason)
