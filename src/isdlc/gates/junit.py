"""Reads JUnit XML into test identities and outcomes."""

from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from isdlc.gates.results import Outcome, Report
from isdlc.project.text import clip, one_line

_WORST_FIRST = ("failed", "skipped", "passed")


def read_junit(path: Path, root: Path) -> Report | None:
    try:
        document = ElementTree.parse(path)
    except (OSError, ElementTree.ParseError):
        return None

    @cache
    def place(dotted: str) -> str:
        """pytest writes `tests/test_cart.py::TestCart` as `tests.test_cart.TestCart`."""
        parts = dotted.split(".")
        for cut in range(len(parts), 0, -1):
            if (root / (file := "/".join(parts[:cut]) + ".py")).is_file():
                return "::".join([file, *parts[cut:]])
        return dotted

    report = Report()
    for case in document.iter("testcase"):
        group, name = case.get("classname", ""), case.get("name", "")
        test = f"{place(group)}::{name}" if group else place(name)
        fault = next((child for child in case if child.tag in ("failure", "error")), None)
        if fault is not None and fault.get("message") == "collection failure":
            report.unloaded[test] = _reason(fault, root)
            continue
        skipped = case.find("skipped") is not None
        outcome: Outcome = "failed" if fault is not None else "skipped" if skipped else "passed"
        # A test that passes and then fails in its teardown is listed twice.
        report.tests[test] = min(outcome, report.tests.get(test, "passed"), key=_WORST_FIRST.index)
        if fault is not None:
            report.messages.setdefault(test, _reason(fault, root))
    return report


def _reason(fault: ElementTree.Element, root: Path) -> str:
    lines = (fault.text or "").splitlines()
    message = fault.get("message", "")
    if message in ("", "collection failure"):
        raised = [line[1:] for line in lines if line.startswith("E ")]
        message = (raised or lines or ["no reason given"])[-1]
    return clip(one_line(message.replace(f"{root}/", "")), 240)
