"""JUnit XML, as pytest, Maven and most other runners write it."""

from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element, parse

from isdlc.gates.runs.results import Report


def read(path: Path, root: Path, report: Report) -> None:
    module = next((folder.parent for folder in path.parents if folder.name in ("target", "build")), root)
    prefix = "".join(f"{part}/" for part in module.relative_to(root).parts) if module.is_relative_to(root) else ""

    @cache
    def place(dotted: str) -> str:
        """`tests.test_cart.TestCart` becomes `tests/test_cart.py::TestCart`, where there is such a file."""
        parts = dotted.replace("$", ".").split(".")
        for cut in range(len(parts), 0, -1) if len(dotted) < 250 else ():
            stem = "/".join(parts[:cut])
            for file in (f"{stem}.py", f"{prefix}src/test/java/{stem}.java", f"{prefix}src/test/kotlin/{stem}.kt"):
                if (root / file).is_file():
                    return "::".join([file, *parts[cut:]])
        return dotted

    top = parse(path).getroot()
    if top.tag not in ("testsuites", "testsuite"):
        raise ValueError("not a JUnit report")
    for suite in top.iter():
        for case in suite.iterfind("testcase"):
            group, name = case.get("classname"), case.get("name", "")
            fault = next((child for child in case if child.tag in ("failure", "error")), None)
            if not group and (fault is not None or len(case)) and place(name) != name:
                report.add(place(name), "skipped" if fault is None else "unloaded", _reason(fault))
                continue
            test = f"{place(group or suite.get('name', ''))}::{name}".removeprefix("::")
            skipped = case.find("skipped") is not None
            report.add(test, "failed" if fault is not None else "skipped" if skipped else "passed", _reason(fault))


def _reason(fault: Element | None) -> str:
    if fault is None:
        return ""
    if (message := fault.get("message", "")) not in ("", "collection failure"):
        return message
    lines = (fault.text or "").strip().splitlines()
    return ([line[1:] for line in lines if line.startswith("E ")][-1:] or lines or [""])[0]
