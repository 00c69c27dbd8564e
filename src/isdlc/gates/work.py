"""The code under a build's gates: its trees, and what a command does on any of them."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path

from isdlc.gates.record import Checkpoints
from isdlc.gates.runs import suite
from isdlc.gates.runs.ledger import Ledger
from isdlc.gates.runs.results import Run, without_parameters
from isdlc.gates.runs.suite import Place
from isdlc.gates.trees.scratch import environment_for, scratch_copy
from isdlc.gates.trees.versions import Versions
from isdlc.project import process
from isdlc.project.config import Config
from isdlc.project.layout import Project
from isdlc.project.secrets import Redactor
from isdlc.project.stamps import stamp
from isdlc.project.uncommitted import ignored
from isdlc.project.worktrees import own_code_first


class Work(Versions):
    def __init__(
        self,
        project: Project,
        settings: Config,
        checkpoints: Checkpoints,
        ledger: Ledger,
        tree: str,
        is_checked_out: bool = False,
        left_out: Collection[str] = (),
    ) -> None:
        """`left_out` is where the checkout differs from the tree under test, if that tree `is_checked_out`."""
        super().__init__(project.root, settings, checkpoints, tree)
        self.project = project
        self.ledger = ledger
        self.is_checked_out = is_checked_out
        self.left_out = left_out
        self.declared = dict(checkpoints.declared.changed)  # the gate may add removals that were declared later
        self.ran_in_place = False

    @cached_property
    def outside(self) -> list[str]:
        """What git does not hold, and a run may need all the same."""
        return [*ignored(self.project.root), *self.checkpoints.left_alone]

    @cached_property
    def redact(self) -> Redactor:
        return Redactor(self.project.root)

    def published(self, text: str) -> str:
        """For the evidence and the report. A test's parameters are left out, since they can be anything."""
        return self.redact(without_parameters(text))

    def waived(self, code: str, subject: str) -> bool:
        return bool(self.checkpoints.waivers) and self.checkpoints.waives(code, subject, self.published(subject))

    @property
    def baseline(self) -> Run:
        return self.run(self.checkpoints.base)

    def result_path(self, tree: str, *variant: str) -> Path:
        return self.ledger.path(tree, *map(repr, self.settings.all_suites), *variant)

    def run(self, tree: str, *, in_copy: bool = False, without: Collection[str] = ()) -> Run:
        """The suite's result on a tree: in place if the checkout is just that tree, and otherwise in a copy."""
        path = self.result_path(tree, *(["copy", *without] if in_copy else []))
        return self._run(tree, path, lambda: self._place(tree, "running the tests", in_copy, without))

    def run_with_left_out(self, *, in_copy: bool) -> Run:
        """On the checkout as it is, to learn whether the tests fail for want of a file that was left out."""
        stamps = (f"{name} {stamp(self.project.root / name)}" for name in self.left_out)
        path = self.result_path(self.tree, "as it is", str(in_copy), *stamps)
        doing = "running the tests with the files that were left out"
        return self._run(self.tree, path, lambda: self._place(self.tree, doing, in_copy, as_it_is=True))

    def adopt(self, run: Run) -> None:
        """Let this stand as the result for the tree under test."""
        self.ledger.keep(self.result_path(self.tree), run)

    def _run(self, tree: str, path: Path, place: Callable[[], AbstractContextManager[Place]]) -> Run:
        if known := self.ledger.fresh(path, Run):
            return known
        earlier = self.ledger.stored(path, Run)
        if earlier and not self._is_stale(tree):
            return earlier

        def produce() -> Run:
            with place() as where:
                run = suite.run_suites(self.settings, where, tree, path)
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
            return done._replace(lines=self.redact("\n".join(done.lines).replace(f"{place.root}/", "")).splitlines())

        known = self.ledger.fresh(path, shape) or (None if self._is_stale(tree) else self.ledger.stored(path, shape))
        return known or self.ledger.make(path, produce, lambda done: done.ran)

    def _is_stale(self, tree: str) -> bool:
        """A rerun is for a changed environment; it never replaces what was seen at a checkpoint."""
        return self.ledger.rerun and (tree == self.tree or tree not in (self.checkpoints.base, self.checkpoints.red))

    @contextmanager
    def _place(
        self, tree: str, doing: str, in_copy: bool = False, without: Collection[str] = (), as_it_is: bool = False
    ) -> Iterator[Place]:
        root, started = self.project.root, time.monotonic()

        def tell(line: str) -> None:
            self.project.tell(f"{doing}, {time.monotonic() - started:.0f} s: {line[-60:]}" if line else doing)

        tell("")
        # Tests that rewrite tracked files would overwrite the work, so they run in place only for the baseline.
        may_run_here = self.is_checked_out and not in_copy and not self.checkpoints.rewritten
        if may_run_here and tree == self.tree and (as_it_is or not self.left_out):
            _drop_bytecode(root, list(self.changes_since(self.checkpoints.base)))
            self.ran_in_place = True
            yield Place(root, own_code_first(root), tell, self.redact)
        else:
            borrowed = (name for name in self.outside if name not in without)
            with scratch_copy(self.trees, tree, borrowed, self.left_out if as_it_is else ()) as copy:
                yield Place(copy, environment_for(copy, root), tell, self.redact)


def _drop_bytecode(root: Path, paths: list[str]) -> None:
    """Python trusts bytecode whose source has the same size and second, which a quick edit can have."""
    for path in paths:
        file = root / path
        if file.suffix == ".py" and (cache := file.parent / "__pycache__").is_dir():
            for compiled in cache.iterdir():
                if compiled.name.startswith(f"{file.stem}."):
                    compiled.unlink(missing_ok=True)
