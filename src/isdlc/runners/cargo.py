"""`cargo test`, by the JSON events of Rust's test harness among the lines in which cargo names each target."""

import json
import re
from pathlib import Path
from posixpath import dirname

from isdlc.project.config import Suite
from isdlc.project.quoting import shell_word
from isdlc.runners.results import CRASHED, NOT_REACHED, Outcome, Report, TestId, line_in
from isdlc.runners.runner import Detected, Invocation, Request, Runner, nothing, replaced

_OUTCOMES: dict[str, Outcome] = {"ok": "passed", "failed": "failed", "ignored": "skipped"}
_ENVIRONMENT = {
    # Any value lets stable Rust's harness print JSON; naming no real crate keeps the compiler stable.
    "RUSTC_BOOTSTRAP": "isdlc_reports",
    "CARGO_TERM_COLOR": "never",
}


def invoke(request: Request) -> Invocation:
    words = ["-Z", "unstable-options", "--format", "json"]
    if request.crashers:
        # The harness does not list the tests that it never reached, so all but these run again.
        words += ["--exact", *(word for name in request.crashers for word in ("--skip", name))]
    elif request.only and all(map(_filter, request.only)) and len(request.only) <= 1000:
        words += sorted({_filter(test) for test in request.only})
    command = request.suite.command
    if "--no-fail-fast" not in command:
        command = command.replace("cargo test", "cargo test --no-fail-fast")
    options = f"{' '.join(map(shell_word, words))} > {shell_word(str(request.report))} 2>&1"
    return Invocation(command.replace("{libtest}", options), _ENVIRONMENT)


def _filter(test: TestId) -> str:
    """The harness takes any part of a name."""
    return "" if not test.name else test.file if test.name[-1] == "doctest" else test.name[-1]


def read(request: Request, _output: list[str]) -> Report:
    report = Report()
    text = request.report.read_text("utf-8", "replace")
    for part in re.split(r"(?m)^(?=\s*(?:Running|Doc-tests) )", text):
        heading = re.match(r"\s*Running (?:unittests )?(\S+) \(.*?([\w-]+)-\w+(?:\.exe)?\)", part)
        target = _in_workspace(request.root, heading[1].replace("\\", "/"), heading[2]) if heading else ""
        _read_target(part, target, request.root, report)
    return report


def _read_target(text: str, target: str, root: Path, report: Report) -> None:
    events = [json.loads(line) for line in re.findall(r'(?m)^\{ "type": "(?:test|suite)".*\}\s*$', text)]
    latest = {event["name"]: event for event in events if event["type"] == "test" and event["event"] != "timeout"}
    running = [name for name, event in latest.items() if event["event"] == "started"]
    blamed = [name for name in running if re.search(rf"thread '{re.escape(name)}'.* has overflowed", text)]
    crashers = blamed or (running if len(running) == 1 else [])
    for name, event in latest.items():
        test = _identity(root, target, name)
        said = event.get("stdout", "").partition("stack backtrace")[0].partition("note: run with")[0]
        if name in crashers:
            report.add(test, "failed", "It overflowed its stack." if blamed else CRASHED)
        elif name in running:
            report.add(test, "unknown", NOT_REACHED)
        else:
            message = re.sub(r"(?s).*?panicked", "", said) or event.get("message", "")
            example = re.search(r"\(line (\d+)\)", name)
            is_only_compiled = name.endswith(" - compile") and event["event"] == "ok"  # an example marked `no_run`
            outcome = "skipped" if is_only_compiled else _OUTCOMES[event["event"]]
            report.add(test, outcome, message, int(example[1]) if example else line_in(said, test.file))
    report.crashers += crashers
    suites = [event["event"] for event in events if event["type"] == "suite"]
    if suites[-1:] == ["started"]:
        report.unfinished[dirname(target) or target] = f"The tests of {target} stopped before their end."


def _in_workspace(root: Path, target: str, crate: str) -> str:
    """Cargo gives a target's path from its own package."""
    found = [file.relative_to(root).as_posix() for depth in ("", "*/", "*/*/") for file in root.glob(depth + target)]
    own = [file for file in found if f"/{crate}/" in f"/{file}".replace("-", "_")]
    return (own or found or [target])[0]


def _identity(root: Path, target: str, name: str) -> TestId:
    if documented := re.fullmatch(r"(\S+) - (.*?) ?\(line \d+\).*", name):  # without the line, which moves
        return TestId(0, documented[1], (documented[2] or "crate", "doctest"))
    parts = name.split("::")
    for cut in range(len(parts) - 1, 0, -1):
        stem = "/".join([dirname(target), *parts[:cut]])
        for file in (f"{stem}.rs", f"{stem}/mod.rs"):
            if (root / file).is_file():
                return TestId(0, file, tuple(parts[cut:]))
    return TestId(0, target, tuple(parts))


def by_hand(command: str, test: TestId | None) -> str:
    return replaced(command, "libtest", *filter(None, [test and _filter(test)]))


RUNNER = Runner(
    "libtest",
    invoke,
    read,
    by_hand,
    languages=("Rust",),
    manifests=("Cargo.toml",),
    detect=lambda _root, _files: Detected([Suite("cargo test --workspace --no-fail-fast -- {libtest}")]),
    test_files=("tests.rs",),
    inline_tests=lambda _command: ("*.rs",),
    settings={"Cargo.toml": nothing, "Cargo.lock": nothing},
    by_products=("target/debug", "target/release", "target/tmp", ".rustc_info.json"),
    selects=lambda _command, test: bool(test.name),
    report_is_last=False,
)
