"""`go test`, by the events of its `-json` option."""

import json
import re
from collections import defaultdict
from pathlib import Path
from posixpath import dirname

from isdlc.project.config import Suite
from isdlc.project.quoting import shell_word
from isdlc.project.syntax import parse
from isdlc.runners.results import CRASHED, NOT_REACHED, Outcome, Report, TestId, line_in
from isdlc.runners.runner import Detected, Invocation, Request, Runner, nothing, replaced

_OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_STOPPED = r"(?m)^(?:panic: |fatal error: )"


def invoke(request: Request) -> Invocation:
    words, command = ["-json", "-count=1"], re.sub(r" --?failfast(?!\S)", "", request.suite.command)
    if request.only:
        words.append("-vet=off")  # the run of all the tests vets the code, and that takes as long as compiling it
    if 0 < len(functions := _wanted(request)) <= 1000:
        words += ["-run", _pattern(*functions)]
    # Each package's tests are a program that must be linked, even if none of them is to run.
    if (files := request.files) and all(file.endswith(".go") and (request.root / file).exists() for file in files):
        packages = " ".join(shell_word(f"./{folder}") for folder in sorted(set(map(dirname, files))))
        command = re.sub(r"(?<=\{gotest\} )\./\.\.\.(?!\S)", lambda _: packages, command)
    options = f"{' '.join(map(shell_word, words))} > {shell_word(str(request.report))} 2>&1"
    return Invocation(command.replace("{gotest}", options))


def _wanted(request: Request) -> set[str]:
    """The functions to run. Empty means all."""
    only = request.only or ()
    whole = {test.file for test in only if not test.name}
    if not all(file.endswith(".go") for file in whole):
        return set()
    found = (pair for folder in set(map(dirname, whole)) for pair in _functions(request.root, folder).items())
    left_out = {(test.name[0], test.file) for test in request.leaving_out if len(test.name) == 1}
    in_files = {function for function, file in found if file in whole and (function, file) not in left_out}
    return in_files | {test.name[0] for test in only if test.name}


def _pattern(*functions: str) -> str:
    return f"^({'|'.join(sorted(functions))})$"


class _Package:
    """What the events have said of one package."""

    def __init__(self) -> None:
        self.output: defaultdict[str, list[str]] = defaultdict(list)  # by test, and "" for the package's own
        self.states: dict[str, str] = {}  # the last action of each test
        self.has_failed = False


def read(request: Request, _output: list[str]) -> Report:
    packages: defaultdict[str, _Package] = defaultdict(_Package)
    building = ""
    for line in request.report.read_text("utf-8", "replace").splitlines():
        if not line.startswith('{"'):  # before Go 1.24, the compiler's words are not events
            building = line[2:].split()[0] if line.startswith("# ") else building
            packages[building].output[""].append(line)
            for name in re.findall(r"^FAIL\s+(\S+) \[\w+ failed\]", line):
                packages[name].has_failed = True
            continue
        event = json.loads(line)
        package = packages[(event.get("Package") or event.get("ImportPath") or ".").split()[0]]
        if "Output" in event:
            package.output[event.get("Test", "")].append(event["Output"])
        elif "Test" in event:
            package.states[event["Test"]] = event["Action"]
        elif event["Action"] == "fail":
            package.has_failed = True
    report = Report()
    for name, package in list(packages.items()):
        folder = _folder(request.root, name)
        if package.states:
            _add_tests(request, folder, package, report)
        if package.has_failed and not (package.states and _has_failure(report, folder)):
            said = package.output[""] if _reason(package.output[""]) else packages[building].output[""]
            # The place is the package's test files, and not the folders below it.
            for file in sorted(set(_functions(request.root, folder).values())) or [folder]:
                report.add_load_error(file, _reason(said))
    return report


def _add_tests(request: Request, folder: str, package: _Package, report: Report) -> None:
    files = _functions(request.root, folder)
    unended = [name for name, state in package.states.items() if state not in _OUTCOMES]
    has_panicked = any(re.search(_STOPPED, "".join(lines)) for lines in package.output.values())
    # A test's own panic is reported as its failure. An exit, or a panic elsewhere, leaves the test without an end.
    running = [name for name in unended if package.states[name] != "pause"]
    panicked = [
        name
        for name, state in package.states.items()
        if state == "fail" and re.search(_STOPPED, "".join(package.output[name]))
    ]
    is_one_test = len({name.partition("/")[0] for name in running}) == 1
    crashers = panicked or (running if is_one_test else [])
    for name, state in package.states.items():
        function, *subtests = name.split("/")
        file, said = files.get(function, folder), package.output[name]
        outcome = _OUTCOMES.get(state, "failed" if name in crashers else "unknown")
        message = _reason(said) or {"unknown": NOT_REACHED}.get(outcome, CRASHED if name in crashers else "")
        report.add(TestId(0, file, (function, *subtests)), outcome, message, line_in("".join(said), file))
    if package.has_failed and (unended or has_panicked):
        report.crashers += crashers
        wanted = _wanted(request)
        for function, file in files.items():
            is_due = function != "TestMain" and function.startswith("Test") and (not wanted or function in wanted)
            if is_due and function not in package.states:
                report.add(TestId(0, file, (function,)), "unknown", NOT_REACHED)


def _has_failure(report: Report, folder: str) -> bool:
    def is_here(file: str) -> bool:
        return folder in (file, file.rpartition("/")[0] or ".")

    return any(is_here(test.file) and one.outcome in ("failed", "unknown") for test, one in report.results.items())


def _folder(root: Path, package: str) -> str:
    """Events give a package by its import path, which ends in its folder."""
    manifests = [root / "go.mod", *(root.glob("*/go.mod") if (root / "go.work").exists() else ())]
    folders = []
    for manifest in filter(Path.exists, manifests):
        module = "".join(re.findall(r"(?m)^module\s+(\S+)", manifest.read_text("utf-8", "replace")))
        if f"{package}/".startswith(f"{module}/"):
            folder = manifest.parent / package.removeprefix(module).strip("/")
            folders.append((len(module), folder.relative_to(root).as_posix()))
    return max(folders)[1] if folders else package


def _functions(root: Path, folder: str) -> dict[str, str]:
    """The file of each function in a package's tests, which the events do not name."""
    functions = {}
    for file in sorted((root / folder).glob("*_test.go")):
        tree = parse(file.name, file.read_text("utf-8", "replace"))
        for node in tree.find_all(kind="function_declaration") if tree else ():
            if name := node.field("name"):
                functions[name.text()] = file.relative_to(root).as_posix()
    return functions


def _reason(lines: list[str]) -> str:
    return " ".join(line for line in lines if not re.match(r"\s*(===|---|# |FAIL)", line)).strip()


def by_hand(command: str, test: TestId | None) -> str:
    return replaced(command, "gotest", *(["-run", _pattern(test.name[0])] if test and test.name else []))


RUNNER = Runner(
    "gotest",
    invoke,
    read,
    by_hand,
    languages=("Go",),
    manifests=("go.mod",),
    detect=lambda _root, _files: Detected([Suite("go test {gotest} ./...")]),
    test_files=("*_test.go",),
    settings={"go.mod": nothing, "go.sum": nothing},
    report_is_last=False,
)
