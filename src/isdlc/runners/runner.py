"""What a runner's module provides."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from isdlc.project.config import Suite
from isdlc.project.content import PACKAGED
from isdlc.project.quoting import shell_word
from isdlc.runners.results import CLOCK, Report, TestId

SCRIPTS = ("*.js", "*.jsx", "*.cjs", "*.mjs", "*.ts", "*.tsx", "*.cts", "*.mts")
REPORTERS = PACKAGED / "reporters"


class Request(NamedTuple):
    """One run of one suite."""

    suite: Suite
    root: Path  # the suite's folder
    scratch: Path  # an empty folder for the report
    only: Sequence[TestId] | None = None  # a runner that cannot pick these out may run more, and never fewer
    crashers: Sequence[str] = ()  # tests that stopped an earlier run, by the names that the report gave
    leaving_out: Sequence[TestId] = ()  # families within `only` that need not run
    may_fork: bool = False

    @property
    def report(self) -> Path:
        return self.scratch / "report"

    @property
    def files(self) -> list[str]:
        """The files that hold the wanted tests. Empty means all."""
        files = sorted({test.file for test in self.only or ()})
        return files if all(files) and len(files) <= 500 else []

    def running(self, command: str) -> "Request":
        return self._replace(suite=Suite(command, self.suite.dir, self.suite.reports))

    def selection_file(self) -> str:
        """For our own reporters, which pick the tests themselves: the path of a JSON file, or nothing."""
        if self.only is None:
            return ""
        path = self.scratch / "only.json"
        # A title with the time in it cannot be asked for, so its whole file is.
        only = [[test.file, () if CLOCK in "".join(test.name) else test.name] for test in self.only]
        leaving_out = ["::".join([test.file, *test.name]) for test in self.leaving_out]
        path.write_text(json.dumps({"only": only, "not": [*leaving_out, *self.crashers]}), encoding="utf-8")
        return str(path)


class Invocation(NamedTuple):
    command: str
    environment: Mapping[str, str] = MappingProxyType({})
    python_path: Sequence[Path] = ()
    plainer: "Invocation | None" = None  # to run in its place if the output matches `refused`
    refused: str = ""
    forks: str | None = None  # if a loaded runner can make this run: all that it has read by then, as text


class Detected(NamedTuple):
    suites: list[Suite]
    warnings: tuple[str, ...] = ()


class Runner(NamedTuple):
    placeholder: str  # in a test command, where the options for the report go
    invoke: Callable[[Request], Invocation]
    # Given the request and the lines of output. It raises OSError or ValueError if there is no report.
    read: Callable[[Request, list[str]], Report]
    by_hand: Callable[[str, TestId | None], str]  # the command without our options, for all tests or for one
    program: str = ""  # a pattern for the command, where several runners share a placeholder
    languages: tuple[str, ...] = ()  # of the projects that have its manifests
    manifests: tuple[str, ...] = ()
    detect: Callable[[Path, list[str]], Detected] | None = None  # given a folder with a manifest, and its files
    test_files: tuple[str, ...] = ()  # in gitignore syntax
    inline_tests: Callable[[str], tuple[str, ...]] = lambda _command: ()  # source files that hold tests too
    # Each name of a settings file, with a function for the part of its text that steers the tests.
    settings: Mapping[str, Callable[[str], object]] = MappingProxyType({})
    by_products: tuple[str, ...] = ()  # patterns for names of files and folders
    # Whether this command can run a test, or a file, without the rest.
    selects: Callable[[str, TestId], bool] = lambda _command, test: bool(test.file)
    isolated: tuple[str, ...] = ()  # patterns for test files that each have a process or a context of their own
    report_is_last: bool = True  # once its report can be read in full, no more tests will run


def filled(request: Request, placeholder: str, *words: str) -> str:
    """The suite's command, with these words for its placeholder."""
    return request.suite.command.replace(f"{{{placeholder}}}", " ".join(map(shell_word, words)))


def replaced(command: str, placeholder: str, *words: str) -> str:
    """For a person: the command with these words, or nothing, where its placeholder was."""
    text = "".join(f" {shell_word(word)}" for word in words)
    return re.sub(rf" +\{{{placeholder}\}}", lambda _: text, command).removesuffix(" --")


def never(_command: str, _test: TestId) -> bool:
    return False


def whole(text: str) -> object:
    """All of this settings file steers the tests."""
    return text


def nothing(_text: str) -> object:
    """This file may change along with the tests, and does not steer them."""
    return None
