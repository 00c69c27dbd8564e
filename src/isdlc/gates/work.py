"""The code under a build's gates: its trees, and what a command does on any of them."""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from isdlc.gates.record import Checkpoints
from isdlc.gates.runs import suite
from isdlc.gates.runs.ledger import Ledger
from isdlc.gates.runs.results import Run
from isdlc.gates.runs.suite import Place
from isdlc.gates.trees.scratch import environment_for, scratch_copy
from isdlc.gates.trees.versions import Versions
from isdlc.project import process
from isdlc.project.config import Config
from isdlc.project.layout import Project
from isdlc.project.worktrees import own_code_first


class Work(Versions):
    def __init__(
        self,
        project: Project,
        settings: Config,
        checkpoints: Checkpoints,
        ledger: Ledger,
        tree: str | None = None,
        on_disk: bool = False,
    ) -> None:
        """The tree under test is the working tree, unless another is given that is not `on_disk`."""
        super().__init__(project.root, settings, checkpoints, tree)
        self.is_on_disk = on_disk or not tree
        self.project = project
        self.ledger = ledger
        self.ran_in_place = False

    @cached_property
    def outside(self) -> list[str]:
        """What is on disk and will not be committed."""
        return [*self.trees.ignored(), *self.checkpoints.left_alone]

    def waived(self, code: str, subject: str) -> bool:
        return any((waiver.code, waiver.subject) == (code, subject) for waiver in self.checkpoints.waivers)

    @property
    def baseline(self) -> Run:
        return self.run(self.checkpoints.base)

    def result_path(self, tree: str, *variant: str) -> Path:
        return self.ledger.path(tree, *map(repr, self.settings.all_suites), *variant)

    def run(self, tree: str, *, in_copy: bool = False, without: Collection[str] = ()) -> Run:
        """The suite's result on a tree: in place if that is the working tree, and otherwise in a copy."""
        path = self.result_path(tree, *(["copy", *without] if in_copy else []))
        if known := self.ledger.fresh(path, Run):
            return known
        earlier = self.ledger.stored(path, Run)
        if earlier and not self._is_stale(tree):
            return earlier

        def produce() -> Run:
            with self._place(tree, "running the tests", in_copy, without) as place:
                run = suite.run_suites(self.settings, place, tree, path)
            run.flaky = [test for test in (earlier.messages if earlier else ()) if run.tests.get(test) == "passed"]
            return run

        return self.ledger.make(path, produce, lambda run: not run.fault)

    def retry(self, tree: str) -> Run:
        """Run the suite once more. A test that passes only one of the two times is flaky."""
        first, path = self.run(tree), self.result_path(tree)

        def produce() -> Run:
            with self._place(tree, "running the tests again, in case they are flaky") as place:
                run = suite.run_suites(self.settings, place, tree, path)
            run.retried = True
            run.flaky = [test for test in first.messages if run.tests.get(test) == "passed"]
            for test in [test for test in run.messages if first.tests.get(test) == "passed"]:
                run.flaky.append(test)
                run.tests[test] = "passed"
                del run.messages[test]
            return run

        return first if first.retried else self.ledger.make(path, produce, lambda run: not run.fault)

    def check(self, command: str, tree: str) -> process.Finished:
        """The result of a lint, type or required command."""
        path, shape = self.ledger.path(tree, command), process.Finished

        def produce() -> process.Finished:
            with self._place(tree, f"running {command}") as place:
                done = process.run(command, place.root, self.settings.tests.timeout, environment=place.environment)
            return done._replace(lines=[line.replace(f"{place.root}/", "") for line in done.lines])

        known = self.ledger.fresh(path, shape) or (None if self._is_stale(tree) else self.ledger.stored(path, shape))
        return known or self.ledger.make(path, produce, lambda done: done.ran)

    def _is_stale(self, tree: str) -> bool:
        """A rerun is for a changed environment; it never replaces what was seen at a checkpoint."""
        return self.ledger.rerun and (tree == self.tree or tree not in (self.checkpoints.base, self.checkpoints.red))

    @contextmanager
    def _place(self, tree: str, doing: str, in_copy: bool = False, without: Collection[str] = ()) -> Iterator[Place]:
        root, started = self.project.root, time.monotonic()

        def tell(line: str) -> None:
            self.project.tell(f"{doing}, {time.monotonic() - started:.0f} s: {line[-60:]}" if line else doing)

        tell("")
        if tree == self.tree and self.is_on_disk and not in_copy:
            _drop_bytecode(root, list(self.changes_since(self.checkpoints.base)))
            self.ran_in_place = True
            yield Place(root, own_code_first(root), tell)
        else:
            with scratch_copy(self.trees, tree, (name for name in self.outside if name not in without)) as copy:
                yield Place(copy, environment_for(copy, root), tell)


def _drop_bytecode(root: Path, paths: list[str]) -> None:
    """Python trusts bytecode whose source has the same size and second, which a quick edit can have."""
    for path in paths:
        file = root / path
        if file.suffix == ".py" and (cache := file.parent / "__pycache__").is_dir():
            for compiled in cache.iterdir():
                if compiled.name.startswith(f"{file.stem}."):
                    compiled.unlink(missing_ok=True)
