"""A pytest plugin that writes an event for each test, and can pick the tests to run.

It runs under the project's own interpreter and pytest, which may both be old.
"""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

import pytest

files: dict[str, str] = {}  # each path of pytest's, as it is from the folder in which the command runs


def pytest_addoption(parser: Any) -> None:
    parser.addoption("--isdlc-events")
    parser.addoption("--isdlc-only")


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: Any) -> None:
    config.option.xmlpath = None  # the events say more, and a JUnit file takes seconds to write for a large suite


@pytest.hookimpl(trylast=True)
def pytest_configure(config: Any) -> None:
    # One failure, or one file that does not import, must not hide the other tests.
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    if not hasattr(config, "workerinput"):  # xdist's workers send their reports to the main process
        config.pluginmanager.register(Reporter(config))
    if config.option.isdlc_only:
        config.pluginmanager.register(Selector(config))


def identity(config: Any, nodeid: str) -> dict[str, Any]:
    path, _, rest = nodeid.partition("::")
    name, bracket, parameters = rest.partition("[")
    if path not in files:
        start = config.invocation_params.dir
        files[path] = os.path.relpath(os.path.join(str(config.rootdir), path), str(start)).replace(os.sep, "/")
    return {"file": files[path], "name": name.split("::") if name else [], "case": bracket + parameters}


class Selector:
    def __init__(self, config: Any) -> None:
        with open(config.option.isdlc_only, encoding="utf-8") as file:
            selection = json.load(file)
        self.config = config
        self.families = {(file, tuple(name)) for file, name in selection["only"]}
        self.unwanted = set(selection["not"])
        files = [Path(os.path.abspath(config.invocation_params.dir / file)) for file, _ in self.families]
        self.paths = {path for file in files for path in (file, *file.parents)}

    # Collecting the other files would take most of the time. Before pytest 7, this hook has other parameters.
    if hasattr(pytest, "version_tuple"):

        def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
            return None if collection_path in self.paths or collection_path.name == "__init__.py" else True

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = filter(self.is_wanted, items)

    def is_wanted(self, item: Any) -> bool:
        file, name, case = identity(self.config, item.nodeid).values()
        family = "::".join([file, *name])
        is_asked = (file, ()) in self.families or (file, tuple(name)) in self.families
        return is_asked and self.unwanted.isdisjoint([family, family + case])


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Any:
    report = (yield).get_result()
    if call.excinfo:
        path = os.path.basename(item.nodeid.partition("::")[0])
        lines = [entry.lineno + 1 for entry in call.excinfo.traceback if os.path.basename(str(entry.path)) == path]
        report.isdlc_line = lines[0] if lines else 0


def reason(report: Any) -> str:
    if crash := getattr(report.longrepr, "reprcrash", None):
        return str(crash.message)
    lines = str(report.longrepr).strip().splitlines()
    return ([line[1:] for line in lines if line.startswith("E ")][-1:] or lines[-1:] or [""])[0]


class Reporter:
    def __init__(self, config: Any) -> None:
        self.config = config
        self.file = open(config.option.isdlc_events, "a", encoding="utf-8")  # noqa: SIM115
        self.outcomes: dict[str, dict[str, Any]] = {}
        self.keys: dict[str, int] = {}
        self.is_listed = False

    def write(self, **event: Any) -> None:
        self.file.write(json.dumps(event) + "\n")
        self.file.flush()

    def record(self, nodeid: str, **event: Any) -> None:
        """A test is described only in its first event, and is known by a number after that."""
        described = {} if nodeid in self.keys else identity(self.config, nodeid)
        self.write(key=self.keys.setdefault(nodeid, len(self.keys)), **described, **event)

    def list_tests(self, nodeids: list[str]) -> None:
        if nodeids and not self.is_listed:
            self.is_listed = True
            for nodeid in nodeids:
                self.record(nodeid, outcome="collected")

    def pytest_collection_finish(self, session: Any) -> None:
        self.list_tests([item.nodeid for item in session.items])

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self.list_tests(ids)

    def pytest_collectreport(self, report: Any) -> None:
        file = identity(self.config, report.nodeid)["file"]
        if report.failed:
            self.write(outcome="load-error", file=file, message=reason(report))
        elif report.skipped:
            self.write(key=file, outcome="skipped", file=file)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.outcomes[nodeid] = {"outcome": "started"}
        self.record(nodeid, outcome="started")

    def pytest_runtest_logreport(self, report: Any) -> None:
        failure = {"outcome": "failed", "message": report.failed and reason(report)}
        failure["line"] = getattr(report, "isdlc_line", 0)
        context: Any = getattr(report, "context", None)
        if hasattr(context, "kwargs"):  # a subtest
            if report.failed:
                test = identity(self.config, report.nodeid)
                test["case"] += f"[({context.msg or ''} {dict(context.kwargs)})]"
                self.write(**test, **failure, part=True)
            return
        so_far = self.outcomes.setdefault(report.nodeid, {"outcome": "started"})
        if report.failed and so_far["outcome"] != "failed":
            so_far.update(failure)
        elif so_far["outcome"] == "started" and (report.skipped or (report.passed and report.when == "call")):
            so_far["outcome"] = report.outcome
        if report.when == "call" or not report.passed:
            self.record(report.nodeid, **so_far)
        if report.when == "teardown":
            del self.outcomes[report.nodeid]

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self) -> None:
        if self.file.tell():  # with nothing said, the session may never have begun
            self.write(outcome="end")
        self.file.close()

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            self.write(outcome="end")
