"""Runs commands on any tree of a repository, and runs nothing twice."""

import hashlib
import tempfile
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from isdlc.project import records
from isdlc.project.files import write_atomic
from isdlc.project.kinds import is_source
from isdlc.project.layout import BACKLOG, ITEMS, Project
from isdlc.project.stamps import stamp
from isdlc.project.trees import Trees
from isdlc.project.worktrees import checkout_of
from isdlc.proof import copies
from isdlc.proof.job import CAN_DETACH, Job, perform, perform_detached
from isdlc.proof.model import USUAL, Change, Claim, Policy, Proof, Setting
from isdlc.proof.prove import prove
from isdlc.runners.results import Run, TestId

_FORMAT = 2  # of a stored result


class Checkout(NamedTuple):
    """How the user's checkout stands to the trees that are run."""

    tree: str | None = None  # the one that it holds, if that may be run in place
    left_out: Collection[str] = ()  # where it differs from that tree, which is then run in a copy without these
    new_files: Collection[str] = ()  # untracked, and part of the change, so that no other tree is lent them
    local_code: Collection[str] = ()  # untracked source and tests that are the user's own, and that every run is lent


class Storage(NamedTuple):
    """Where the results of runs are kept."""

    folder: Path
    detached: bool = False  # each run has a process of its own, so that its result arrives even if we are killed
    keeping: Collection[str] | None = None  # if given, only these trees' earlier results still count


def prove_in_copies(project: Project, change: Change, claim: Claim, policy: Policy) -> Proof:
    """With no run in the user's checkout, and none that was made earlier."""
    new_files = [path for path, status in change.trees.changes(change.base, change.head).items() if status == "A"]
    with tempfile.TemporaryDirectory(prefix="isdlc-") as folder:
        executor = LocalExecutor(project, policy, Checkout(new_files=new_files), Storage(Path(folder)))
        return prove(change, claim, policy, executor)


class LocalExecutor:
    def __init__(self, project: Project, policy: Policy, checkout: Checkout, storage: Storage) -> None:
        storage.folder.mkdir(parents=True, exist_ok=True)
        self.checkout = checkout
        self.ran_in_place = False
        self._project = project
        self._trees = Trees(project.root)
        self._policy = policy
        self._results = storage.folder
        self._detached = storage.detached and CAN_DETACH
        self._keeping = storage.keeping
        self._known: dict[Path, Run] = {}

    def run(self, tree: str, only: Collection[TestId] | None = None, setting: Setting = USUAL, what: str = "") -> Run:
        wanted = None if only is None else sorted(set(only))
        if wanted is not None and setting == USUAL and (run := self._having(tree, wanted)):
            return run
        in_copy = setting.in_copy or not self._is_checked_out(tree)
        # A time limit follows from how long earlier runs took, and must not make the same run a different one.
        path = self._path(tree, wanted, setting._replace(timeout=0))
        return self._result(
            path, tree, wanted, in_copy=in_copy, withheld=setting.withheld, what=what, timeout=setting.timeout
        )

    def run_command(self, command: str, tree: str, *, bare: bool = False) -> Run:
        """A linter or the like. A `bare` run is in a copy that has none of our own documents."""
        withheld = (BACKLOG, ITEMS) if bare else ()
        # Some linters rewrite what they read, and git could not bring an untracked file back.
        in_copy = bare or not self._is_checked_out(tree) or any(map(is_source, self.checkout.local_code))
        return self._result(self._path(tree, command, bare), tree, command=command, in_copy=in_copy, withheld=withheld)

    def run_with_left_out(self, tree: str, *, in_copy: bool) -> Run:
        """The checkout as it is, to learn whether the tests fail for want of a file that was left out."""
        left_out, in_copy = self.checkout.left_out, in_copy or self.checkout.tree != tree
        stamps = [f"{name} {stamp(self._project.root / name)}" for name in left_out]
        return self._result(self._path(tree, stamps, in_copy), tree, in_copy=in_copy, overlaid=left_out)

    def adopt(self, run: Run) -> None:
        """Let this stand as the usual result for its tree."""
        run.disturbed = False
        self._known[path := self._path(run.tree, None, USUAL)] = run
        write_atomic(path, records.encode(run))

    def forget(self, tree: str) -> None:
        for path in self._results.glob(f"{tree}-*"):
            self._known.pop(path, None)
            path.unlink()

    def build_output(self) -> dict[str, set[str]]:
        prefix = self._trees.prefix
        output = copies.build_output(self._top, [path for path in self._lent if path.startswith(prefix)])
        return {path.removeprefix(prefix): stems for path, stems in output.items()}

    def _is_checked_out(self, tree: str) -> bool:
        return tree == self.checkout.tree and not self.checkout.left_out

    def _having(self, tree: str, wanted: list[TestId]) -> Run | None:
        """A run that was asked for at least these tests."""
        whole = self._path(tree, None, USUAL)
        if whole in self._known or self._stored(whole, tree):
            return self._known[whole]
        runs = (
            run for path, run in self._known.items() if run.tree == tree and path == self._path(tree, run.asked, USUAL)
        )
        return next((run for run in runs if set(run.asked or ()).issuperset(wanted)), None)

    def _path(self, tree: str, *variant: object) -> Path:
        key = ascii((_FORMAT, list(self._policy.suites), variant))
        return self._results / f"{tree}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"

    def _result(
        self,
        path: Path,
        tree: str,
        only: list[TestId] | None = None,
        *,
        in_copy: bool,
        what: str = "",
        timeout: float = 0,
        command: str = "",
        withheld: Collection[str] = (),
        overlaid: Collection[str] = (),
    ) -> Run:
        if run := self._known.get(path) or self._stored(path, tree, may_be_broken=bool(timeout)):
            return run
        prefix = self._trees.prefix
        lent = [*self._lent, prefix + BACKLOG, prefix + ITEMS] if in_copy else []
        job = Job(
            root=str(self._project.root),
            result=str(path),
            tree=tree,
            suites=list(self._policy.suites),
            only=only,
            command=command,
            what=command or what or "the tests",
            timeout=timeout or self._policy.timeout,
            in_copy=in_copy,
            lent=[name for name in lent if name.removeprefix(prefix) not in withheld],
            overlaid=[prefix + name for name in overlaid],
            changed=[] if in_copy else list(self._trees.changes(self._trees.of_commit("HEAD"), tree)),
        )
        self.ran_in_place |= not in_copy
        if self._detached:
            perform_detached(job, self._project.tell)
        perform(job, self._project.tell)  # which finds the result, unless that process came to grief
        self._known[path] = run = records.decode(path.read_bytes(), Run)
        if (run.fault and not timeout) or run.disturbed:
            path.unlink()
        return run

    def _stored(self, path: Path, tree: str, *, may_be_broken: bool = False) -> Run | None:
        """A broken run that nobody was there to hear of is told once. One of a tree that moved is never told."""
        with suppress(OSError, *records.MALFORMED):
            run = records.decode(path.read_bytes(), Run)
            is_wanted = self._keeping is None or tree in self._keeping
            if is_wanted and not run.disturbed:
                self._known[path] = run
                if run.fault and not may_be_broken:
                    path.unlink()
                return run
        path.unlink(missing_ok=True)
        return None

    @cached_property
    def _top(self) -> Path:
        return checkout_of(self._project.root) or self._project.root

    @cached_property
    def _lent(self) -> list[str]:
        """From the repository's top."""
        prefix, checkout = self._trees.prefix, self.checkout
        not_lent = {prefix + name for name in (*checkout.left_out, *checkout.new_files)}
        paths = [*copies.local_files(self._top), *(prefix + name for name in checkout.local_code)]
        return [path for path in dict.fromkeys(paths) if path not in not_lent]
