"""Any runner that writes JUnit XML: to `{junit}`, which is a file or a folder, or to the files that `reports` names."""

import os
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from isdlc.runners.results import Outcome, Report, TestId, line_in
from isdlc.runners.runner import Invocation, Request, Runner, filled, never

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_NOT_RUN = ("disabled", "notrun", "skipped", "skip", "ignored")  # as a status, which CTest and GoogleTest give
_STAMPS = "reports-before"


def invoke(request: Request) -> Invocation:
    # A report from an earlier run must not be taken for this one's.
    (request.scratch / _STAMPS).write_text("\n".join(_stamps(request)), encoding="utf-8", errors="replace")
    # The command may be a wrapper of pytest. One file that does not import must not hide the other tests.
    options = f"{os.environ.get('PYTEST_ADDOPTS', '')} --continue-on-collection-errors --maxfail=0"
    return Invocation(filled(request, "junit", str(request.report)), {"PYTEST_ADDOPTS": options.strip()})


def _stamps(request: Request) -> dict[str, Path]:
    files = sorted(request.root.glob(request.suite.reports)) if request.suite.reports else []
    return {f"{file.stat().st_mtime_ns} {file.as_posix()!a}": file for file in files}


def read(request: Request, _output: list[str]) -> Report:
    if request.suite.reports:
        before = set((request.scratch / _STAMPS).read_text(encoding="utf-8").splitlines())
        files = [file for stamp, file in _stamps(request).items() if stamp not in before]
    else:
        files = sorted(request.report.glob("**/*.xml")) if request.report.is_dir() else [request.report]
    report = Report()
    for file in files:
        _read_file(file, request.root, report)
    return report


def _read_file(path: Path, root: Path, report: Report) -> None:
    from xml.etree.ElementTree import ParseError, parse

    try:
        top = parse(path).getroot()
    except ParseError as error:
        raise ValueError(error) from None
    if top.tag not in ("testsuites", "testsuite"):
        raise ValueError("not a JUnit report")
    module = next((folder.parent for folder in path.parents if folder.name in ("target", "build")), root)
    prefix = "".join(f"{part}/" for part in module.relative_to(root).parts) if module.is_relative_to(root) else ""
    place = cache(lambda dotted: _place(dotted, root, prefix))
    for suite in top.iter():
        for case in suite.iterfind("testcase"):
            group, name = case.get("classname") or "", case.get("name", "")
            fault = next((child for child in case if child.tag in ("failure", "error")), None)
            # pytest reports a file that does not load, and Surefire a class whose set-up fails, as one nameless case.
            whole = place(name if not group else group if name in ("", group) else "")
            if whole.file and fault is not None:
                report.add_load_error(whole.file, _reason(fault))
            elif whole.file and len(case):
                report.add(TestId(0, whole.file), "skipped")
            else:
                _add_case(case, fault, place(group or suite.get("name", "")), root, report)


def _add_case(case: "Element", fault: "Element | None", group: TestId, root: Path, report: Report) -> None:
    own, parameters = re.findall(r"(?s)\A(.*?)((?<=[\w)])\[.*\])?\Z", case.get("name", ""))[0]
    file = group.file or _stated_file(case, root)
    test = TestId(0, file, (*group.name, own), parameters)
    status = {case.get("status", "").lower(), case.get("result", "").lower()}
    outcome: Outcome = "passed"
    if fault is not None or status & {"fail", "failed"}:
        outcome = "failed"
    elif case.find("skipped") is not None or status.intersection(_NOT_RUN):
        outcome = "skipped"
    trace = "" if fault is None else fault.text or ""
    report.add(test, outcome, _reason(fault), line_in(trace, file, outermost_last=not file.endswith(".py")))


def _place(dotted: str, root: Path, prefix: str) -> TestId:
    """`tests.test_cart.TestCart` is the group TestCart in `tests/test_cart.py`, where there is such a file."""
    parts = dotted.replace("$", ".").split(".")
    for cut in range(len(parts), 0, -1) if 0 < len(dotted) < 250 else ():
        stem = "/".join(parts[:cut])
        for file in (f"{stem}.py", f"{prefix}src/test/java/{stem}.java", f"{prefix}src/test/kotlin/{stem}.kt"):
            if (root / file).is_file():
                return TestId(0, file, tuple(parts[cut:]))
    return TestId(0, "", (dotted,) if dotted else ())


def _stated_file(case: "Element", root: Path) -> str:
    file = root / case.get("file", "")
    return file.relative_to(root).as_posix() if file.is_relative_to(root) and os.path.isfile(file) else ""


def _reason(fault: "Element | None") -> str:
    if fault is None:
        return ""
    if (message := fault.get("message", "")) not in ("", "collection failure"):
        return message
    lines = (fault.text or "").strip().splitlines()
    return ([line[1:] for line in lines if line.startswith("E ")][-1:] or lines or [""])[0]


def by_hand(command: str, _test: TestId | None = None) -> str:
    command = re.sub(r" +(?:-\S*=\S*|> *)\{junit\}\S*", "", command)
    return command.replace("{junit}", "junit.isdlc-tmp").removesuffix(" --")


RUNNER = Runner("junit", invoke, read, by_hand, selects=never)
