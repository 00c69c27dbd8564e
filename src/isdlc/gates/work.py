"""The code under a build's gates: its trees, and the run of the suite on any of them, made once."""

import hashlib
from collections.abc import Callable, Collection
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from posixpath import basename
from typing import TypeVar

import msgspec
from pathspec import GitIgnoreSpec

from isdlc.gates import suite
from isdlc.gates.record import Checkpoints
from isdlc.gates.results import Run
from isdlc.gates.runner_settings import runner_part
from isdlc.gates.scratch import import_path, scratch_copy
from isdlc.gates.tree import Trees
from isdlc.project.config import Config
from isdlc.project.files import write_atomic
from isdlc.project.layout import Project
from isdlc.scan.kinds import BESIDE_TESTS, RUNNER_FILES, TEST_PATTERNS

Result = TypeVar("Result")
RESULTS = "results"


class Work:
    def __init__(self, project: Project, settings: Config, checkpoints: Checkpoints, rerun: bool = False) -> None:
        self.project = project
        self.settings = settings
        self.checkpoints = checkpoints
        self.trees = Trees(project.root)
        self.tree = self.snapshot()
        self.ran_in_place = False
        self._rerun = rerun
        self._sources: dict[tuple[str, str], str | None] = {}
        self._known: dict[Path, object] = {}

    def snapshot(self) -> str:
        return self.trees.snapshot(self.checkpoints.left_alone)

    def changes_since(self, tree: str) -> dict[str, str]:
        return self.trees.changes(tree, self.tree)

    def is_test(self, path: str) -> bool:
        return self._test_files.match_file(path)

    def belongs_with_tests(self, path: str) -> bool:
        """Whether phase 05 may change it: nothing that could be the implementation."""
        return self.is_test(path) or any(fnmatchcase(basename(path), name) for name in BESIDE_TESTS)

    def settings_changed(self, checkpoint: str) -> list[str]:
        """Files in which the test runner's own settings differ."""
        return [
            path
            for path in self.changes_since(checkpoint)
            if basename(path) in RUNNER_FILES
            and runner_part(path, self.source(checkpoint, path)) != runner_part(path, self.source(self.tree, path))
        ]

    def source(self, tree: str, path: str) -> str | None:
        if (tree, path) not in self._sources:
            self._sources[tree, path] = self.trees.read(tree, path)
        return self._sources[tree, path]

    @cached_property
    def _test_files(self) -> GitIgnoreSpec:
        return GitIgnoreSpec.from_lines([*TEST_PATTERNS, *self.settings.tests.paths])

    @cached_property
    def outside(self) -> list[str]:
        """What is on disk and will not be committed."""
        return [*self.trees.ignored(), *self.checkpoints.left_alone]

    def waived(self, code: str, subject: str) -> bool:
        return any((waiver.code, waiver.subject) == (code, subject) for waiver in self.checkpoints.waivers)

    @property
    def baseline(self) -> Run:
        return self.run(self.checkpoints.base)

    def run(self, tree: str, *, in_copy: bool = False, without: Collection[str] = ()) -> Run:
        """The suite's result on a tree: in place if that is the working tree, and otherwise in a copy."""
        tests = self.settings.tests
        path = self.result_path(tree, tests.command, *(["copy", *without] if in_copy else []))

        def run_in(root: Path, environment: dict[str, str]) -> Run:
            self.project.tell("running the tests" + (" in a scratch copy" if environment else ""))
            return suite.run_suite(tests, root, tree, path.with_suffix(".coverage"), environment)

        def conclusive(run: Run) -> bool:
            return not run.timed_out and (run.report is not None or not tests.has_report)

        return self.result(path, Run, tree, run_in, conclusive, in_copy=in_copy, without=without)

    def result_path(self, tree: str, *command: str) -> Path:
        folder = self.project.cache() / RESULTS
        folder.mkdir(exist_ok=True)
        return folder / f"{tree}-{hashlib.sha256(repr(command).encode()).hexdigest()[:12]}.json"

    def result(
        self,
        path: Path,
        shape: type[Result],
        tree: str,
        produce: Callable[[Path, dict[str, str]], Result],
        conclusive: Callable[[Result], bool],
        *,
        in_copy: bool = False,
        without: Collection[str] = (),
    ) -> Result:
        if isinstance(known := self._known.get(path), shape):
            return known
        # A rerun is for a changed environment; it never replaces what was seen at a checkpoint.
        checkpoint = tree != self.tree and tree in (self.checkpoints.base, self.checkpoints.red)
        if checkpoint or not self._rerun:
            with suppress(OSError, msgspec.DecodeError):
                self._known[path] = stored = msgspec.json.decode(path.read_bytes(), type=shape)
                return stored
        if tree == self.tree and not in_copy:
            suite.drop_bytecode(self.project.root, list(self.changes_since(self.checkpoints.base)))
            self.ran_in_place = True
            result = produce(self.project.root, {})
        else:
            with scratch_copy(self.trees, tree, (name for name in self.outside if name not in without)) as root:
                result = produce(root, import_path(root))
        self._known[path] = result
        if conclusive(result):
            write_atomic(path, msgspec.json.encode(result))
        return result

    def forget(self, tree: str) -> None:
        """Drop results that were made while the tree was changing."""
        for path in (self.project.cache() / RESULTS).glob(f"{tree}-*"):
            path.unlink()
