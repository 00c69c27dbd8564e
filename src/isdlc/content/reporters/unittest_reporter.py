"""`python -m unittest`, also writing one JSON line for each test to the file named first.

It runs under the project's own interpreter, so it uses the standard library alone.
"""

from __future__ import annotations

import json
import os
import sys
import unittest
from typing import Any

outcomes: dict[str, dict[str, str]] = {}


def record(test: Any, outcome: str, reason: str = "") -> None:
    test = getattr(test, "test_case", test)  # a subtest speaks for its test
    kind = type(test)
    if kind.__name__ == "_FailedTest":
        name, outcome = test.id().replace("unittest.loader._FailedTest.", ""), "unloaded"
    elif kind.__module__.startswith(("unittest.", "doctest")):
        name = test.id()
    else:
        file = os.path.relpath(sys.modules[kind.__module__].__file__ or "").replace(os.sep, "/")
        name = f"{file}::{kind.__name__}::{test.id().rpartition('.')[2]}"
    if outcome == "unloaded":
        starts = [start for start in (*sys.path[:2], ".") if os.path.exists(f"{start}/{name.replace('.', '/')}.py")]
        name = os.path.relpath(f"{starts[0]}/{name.replace('.', '/')}.py").replace(os.sep, "/") if starts else name
    last_line = reason.strip().rpartition("\n")[2]
    outcomes[name] = {"id": name, "outcome": outcome, "reason": last_line}


class Result(unittest.TextTestResult):
    def addSuccess(self, test: unittest.TestCase) -> None:
        super().addSuccess(test)
        record(test, "passed")

    def stopTestRun(self) -> None:
        for test, _ in self.skipped + self.expectedFailures:
            record(test, "skipped")
        for test, reason in self.failures + self.errors:
            record(test, "failed", reason)
        for test in self.unexpectedSuccesses:
            record(test, "failed", "it was expected to fail")


class Runner(unittest.TextTestRunner):
    resultclass: Any = Result


if __name__ == "__main__":
    report = sys.argv.pop(1)
    sys.path[0] = os.getcwd()
    program = unittest.main(module=None, testRunner=Runner, exit=False)
    with open(report, "w", encoding="utf-8") as file:
        file.writelines(json.dumps(line) + "\n" for line in outcomes.values())
    sys.exit(not program.result.wasSuccessful())
