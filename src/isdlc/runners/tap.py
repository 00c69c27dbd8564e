"""Any runner that prints the Test Anything Protocol, versions 12 to 14, into `{tap}`."""

import os
import re

from isdlc.runners.results import EVERYTHING, Outcome, Report, TestId
from isdlc.runners.runner import Invocation, Request, Runner, filled, never

_POINT = r"\s*(not )?ok\b\s*(\d*)\s*-?\s*((?:\\.|[^#])*?)\s*(?:#\s*(.*))?"


class _Level:
    """The stream itself, or a subtest within it."""

    planned: int | None = None
    seen = 0

    @property
    def is_short(self) -> bool:
        return self.planned != self.seen


def invoke(request: Request) -> Invocation:
    return Invocation(filled(request, "tap", str(request.report)))


def read(request: Request, _output: list[str]) -> Report:
    report = Report()
    groups: dict[int, str] = {}  # by indent, as are the levels
    levels = {0: _Level()}
    for indent, line in _without_yaml(request.report.read_text("utf-8-sig", "replace")):
        if subtest := re.match(r"# Subtest: (.*)", line):
            groups = {depth: name for depth, name in groups.items() if depth < indent} | {indent: subtest[1]}
        elif plan := re.match(r"1\.\.(\d+)", line):
            level = levels.setdefault(indent, _Level())
            level.planned = (level.planned or 0) + int(plan[1])
        elif line.startswith("Bail out!"):
            report.add_load_error(EVERYTHING, line)
        elif point := re.fullmatch(_POINT, line):
            level = levels.setdefault(indent, _Level())
            level.seen += 1
            inner = [levels.pop(depth) for depth in list(levels) if depth > indent]
            outcome: Outcome = "failed" if point[1] else "passed"
            if re.match(r"(?i)skip|todo", point[4] or ""):
                outcome = "skipped"
            elif any(one.is_short for one in inner):
                outcome, line = "failed", "Its subtest's plan does not match the tests that ran."
            title = re.sub(r"\\(.)", r"\1", point[3]) or point[2] or str(level.seen)
            names = [*(name for depth, name in groups.items() if depth < indent), title]
            file = names.pop(0) if os.path.isfile(request.root / names[0]) else ""
            report.add(TestId(0, file, tuple(names)), outcome, line)
    if levels[0].is_short and not report.load_errors:
        if not report.results:
            raise ValueError("there is no plan")
        report.unfinished[EVERYTHING] = "The plan does not match the tests that ran."
    return report


def _without_yaml(text: str) -> list[tuple[int, str]]:
    """Each line with its indent. The blocks of diagnostics may quote anything."""
    lines = []
    block_indent = None
    for line in text.splitlines():
        indent = len(line) - len(line.lstrip())
        if block_indent is None and indent and line.strip() == "---":
            block_indent = indent
        elif block_indent is None:
            lines.append((indent, line.strip()))
        elif (line.strip(), indent) == ("...", block_indent):
            block_indent = None
    return lines


def by_hand(command: str, _test: TestId | None) -> str:
    return re.sub(r" +(?:-\S*=\S*|> *)\{tap\}\S*", "", command).replace("{tap}", "tap.isdlc-tmp")


# Several streams may follow each other, each with a plan of its own.
RUNNER = Runner("tap", invoke, read, by_hand, report_is_last=False, selects=never)
