"""`python -m unittest`, also writing an event for each test. Its first arguments are the report and the selection.

It runs under the project's own interpreter, so it uses the standard library alone.
"""

from __future__ import annotations

import json
import os
import sys
import traceback
import unittest
from collections.abc import Iterator
from typing import Any


def write(**event: Any) -> None:
    events.write(json.dumps(event) + "\n")
    events.flush()


def relative(path: str) -> str:
    return os.path.relpath(path, start).replace(os.sep, "/")


def identity(test: Any) -> dict[str, Any]:
    kind = type(test)
    if kind.__module__.startswith(("unittest.", "doctest")):
        return {"file": "", "name": [test.id()]}
    file = relative(sys.modules[kind.__module__].__file__ or "")
    return {"file": file, "name": [kind.__name__, test.id().rpartition(".")[2]]}


def file_of_module(name: str) -> str:
    paths = (f"{folder}/{name.replace('.', '/')}.py" for folder in (*sys.path[:2], start))
    return next((relative(path) for path in paths if os.path.exists(path)), name)


def failure(test: Any, error: Any) -> dict[str, Any]:
    file = os.path.basename(identity(test)["file"])
    lines = [frame.lineno for frame in traceback.extract_tb(error[2]) if os.path.basename(frame.filename) == file]
    message = "".join(traceback.format_exception_only(error[0], error[1]))
    return {"outcome": "failed", "message": message, "line": lines[0] if lines else 0}


def flattened(suite: Any) -> Iterator[Any]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from flattened(test)
        else:
            yield test


def is_stand_in(test: Any) -> bool:
    """For a module that did not load, or that skipped itself."""
    return bool(type(test).__module__ == "unittest.loader")


class Result(unittest.TextTestResult):
    def record(self, test: Any, **event: Any) -> None:
        if is_stand_in(test):
            file = file_of_module(test._testMethodName)
            if event["outcome"] == "failed":
                write(outcome="load-error", file=file, message=event["message"].strip().rpartition("\n")[2])
            elif event["outcome"] == "skipped":
                write(outcome="skipped", file=file)
        elif hasattr(test, "description"):  # setUpClass or setUpModule, which speaks for all the tests behind it
            method, _, owner = test.description.rstrip(")").partition(" (")
            behind = [one for one in tests if f"{one.id()}.".startswith(f"{owner}.")]
            for one in behind if method.startswith("setUp") else ():
                write(key=id(one), **identity(one), **event)
            if not method.startswith("setUp"):
                write(file=identity(behind[0])["file"] if behind else "", name=[method], part=True, **event)
        elif not hasattr(test, "test_case") and id(test) not in failed:  # a subtest that is skipped says nothing
            write(key=id(test), **identity(test), **event)
            failed.update([id(test)] if event["outcome"] == "failed" else [])

    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        self.is_settled = False
        self.record(test, outcome="started")

    def stopTest(self, test: unittest.TestCase) -> None:
        super().stopTest(test)
        if not self.is_settled:
            self.record(test, outcome="passed")

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        super().addError(test, err)
        self.settle(test, **failure(test, err))

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        super().addFailure(test, err)
        self.settle(test, **failure(test, err))

    def addSubTest(self, test: unittest.TestCase, subtest: Any, err: Any) -> None:
        super().addSubTest(test, subtest, err)
        if err:
            write(**identity(test), case=f"[{subtest._subDescription()}]", part=True, **failure(test, err))
            self.settle(test, outcome="failed", message="A subtest failed.")

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        super().addSkip(test, reason)
        if not hasattr(test, "test_case"):
            self.settle(test, outcome="skipped")

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        super().addExpectedFailure(test, err)
        self.settle(test, outcome="skipped")

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        super().addUnexpectedSuccess(test)
        self.settle(test, outcome="failed", message="It was expected to fail.")

    def settle(self, test: Any, **event: Any) -> None:
        self.is_settled = True
        self.record(test, **event)


def is_wanted(test: Any, selection: dict[str, Any]) -> bool:
    file, name = identity(test).values()
    is_asked = [file, []] in selection["only"] or [file, name] in selection["only"]
    return is_stand_in(test) or (is_asked and "::".join([file, *name]) not in selection["not"])


class Runner(unittest.TextTestRunner):
    resultclass: Any = Result

    def run(self, test: Any) -> Any:
        self.failfast = False
        tests.extend(flattened(test))
        if selection_path:
            with open(selection_path, encoding="utf-8") as file:
                selection = json.load(file)
            tests[:] = [one for one in tests if is_wanted(one, selection)]
            test = unittest.TestSuite(tests)
        for one in tests:
            if not is_stand_in(one):
                write(key=id(one), outcome="collected", **identity(one))
        return super().run(test)


if __name__ == "__main__":
    report_path, selection_path = sys.argv.pop(1), sys.argv.pop(1)
    sys.path[0] = start = os.getcwd()
    tests: list[Any] = []
    failed: set[int] = set()
    with open(report_path, "w", encoding="utf-8") as events:
        program = unittest.main(module=None, testRunner=Runner, exit=False)
        write(outcome="end")
    sys.exit(not program.result.wasSuccessful())
