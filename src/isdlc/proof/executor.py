"""Runs commands on any tree of a repository, and runs nothing twice."""

import os
import tempfile
from collections.abc import Collection, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from isdlc.project.kinds import is_source
from isdlc.project.layout import BACKLOG, ITEMS, Project
from isdlc.project.stamps import stamp
from isdlc.project.trees import Trees
from isdlc.project.worktrees import checkout_of
from isdlc.proof import lending, sharing
from isdlc.proof.job import CAN_DETACH, Job, perform, perform_detached, turn_to_run
from isdlc.proof.known import Known, digest
from isdlc.proof.model import USUAL, Change, Claim, Order, Policy, Proof, Setting
from isdlc.proof.prove import prove
from isdlc.proof.storage import Storage
from isdlc.proof.trial import NEW_ON_NEW, OLD_ON_OLD
from isdlc.runners.forks import Forks
from isdlc.runners.results import Run, TestId
from isdlc.runners.table import can_select

_FORMAT = 3  # of a stored result
_AT_ONCE = min(os.cpu_count() or 1, 4)


class Checkout(NamedTuple):
    """How the user's checkout stands to the trees that are run."""

    tree: str | None = None  # the one that it holds, if that may be run in place
    left_out: Collection[str] = ()  # where it differs from that tree, which is then run in a copy without these
    new_files: Collection[str] = ()  # untracked, and part of the change, so that no other tree is lent them
    local_code: Collection[str] = ()  # untracked source and tests that are the user's own, and that every run is lent


def prove_in_copies(project: Project, change: Change, claim: Claim, policy: Policy, *, afresh: bool = False) -> Proof:
    """With no run in the user's checkout, and none that was made earlier but the base's."""
    new_files = [path for path, status in change.trees.changes(change.base, change.head).items() if status == "A"]
    known = Known(project.root, policy)
    with tempfile.TemporaryDirectory(prefix="isdlc-") as folder:
        executor = LocalExecutor(project, policy, Checkout(new_files=new_files), Storage(Path(folder)))
        # A test that fails in any copy must do so on both sides.
        if not afresh and (earlier := known.recall(change.base)) and earlier.in_copy:
            executor.adopt(earlier)
        proof = prove(change, claim, policy, executor)
        for what, run in proof.runs if proof.verdict != "unknown" else ():
            if what in (OLD_ON_OLD, NEW_ON_NEW):
                known.keep(run)
        return proof


class LocalExecutor:
    def __init__(self, project: Project, policy: Policy, checkout: Checkout, storage: Storage) -> None:
        self.checkout = checkout
        self.ran_in_place = False
        self.can_share = sharing.can_share(project.root, policy)
        self._forks = Forks()
        self._project = project
        self._trees = Trees(project.root)
        self._policy = policy
        self._storage = storage

    def run(self, tree: str, only: Collection[TestId] | None = None, setting: Setting = USUAL, what: str = "") -> Run:
        order = Order(what, tree, only, setting)
        if only is not None and setting == USUAL:
            order = self._widened(order, set(only))
        return self._confirmed(order, self._result(self._job(order)))

    def run_together(self, orders: Sequence[Order]) -> None:
        from multiprocessing.pool import ThreadPool  # whose threads, unlike an executor's, do not delay Ctrl-C

        jobs = {job.result: job for order in orders if not self._storage.find(job := self._job(order))}
        if len(jobs) < 2 or _AT_ONCE < 2 or not self.can_share:
            return
        first, *rest = shared = [self._ready(replace(job, shared=True)) for job in jobs.values()]
        work = partial(perform, tell=self._project.tell, forks=self._forks)
        if self._is_detached(first):
            with turn_to_run(self._storage.folder):
                pass  # the first run's own process will hold the turn for them all
            with ThreadPool(_AT_ONCE - 1) as pool:
                others = pool.map_async(work, rest, chunksize=1)
                perform_detached(first, self._project.tell)
                others.get()
        with turn_to_run(self._storage.folder), ThreadPool(_AT_ONCE) as pool:
            pool.map(work, shared, chunksize=1)
        runs = [self._storage.collect(job) for job in shared]
        for order in orders:
            self._confirmed(order, self._result(self._job(order)), runs)

    def has_run(self, tree: str) -> bool:
        return bool(self._storage.find(self._job(Order("", tree))))

    def start(self, tree: str, patience: float) -> bool:
        """Begin all its tests in a copy, and wait only so long. Returns whether they have ended."""
        job = self._job(Order("the tests", tree))
        perform_detached(self._ready(replace(job, in_copy=True, shared=True)), self._project.tell, patience)
        return Path(job.result).exists()

    def _confirmed(self, order: Order, run: Run, beside: Sequence[Run] = ()) -> Run:
        """The run, once what went wrong in it has been seen to go wrong alone too. Otherwise one that is made alone."""
        if not run.unconfirmed:
            return run
        job, better = self._job(order), []
        if order.setting.timeout:  # tests are meant to fail on a planted fault
            stands = self.can_share and not sharing.looks_like_a_clash(run)
        elif sharing.is_spoilt(run):
            stands = False
        else:
            doubts = sharing.in_doubt(run, beside, len(self._policy.suites))
            again = Setting(attempt=2, in_copy=order.setting.in_copy or bool(run.written.rewritten))
            better = sharing.doing_better(self.run(run.tree, doubts, again, "failed tests"), run) if doubts else []
            stands = not better
        self.can_share &= stands
        # A planted fault that only seemed endless may have had too little of the machine.
        if not stands or (run.fault and run.fault.code == "run-timeout"):
            self._storage.drop(job.result)
            run = self._result(job)
        run.unconfirmed, run.unsteady = False, [test for test in better if run.outcome(test) == "passed"]
        if Path(job.result).exists():
            self._storage.put(job.result, run)
        return run

    def run_command(self, command: str, tree: str, *, bare: bool = False) -> Run:
        """A linter or the like. A `bare` run is in a copy that has none of our own documents."""
        withheld = (BACKLOG, ITEMS) if bare else ()
        # Some linters rewrite what they read, and git could not bring an untracked file back.
        in_copy = bare or not self._is_checked_out(tree) or any(map(is_source, self.checkout.local_code))
        job = self._job(Order(command, tree, None, Setting(in_copy=in_copy, withheld=withheld)))
        return self._result(replace(job, result=self._path(tree, command, bare), command=command))

    def run_with_left_out(self, tree: str, *, in_copy: bool) -> Run:
        """The checkout as it is, to learn whether the tests fail for want of a file that was left out."""
        left_out, in_copy = self.checkout.left_out, in_copy or self.checkout.tree != tree
        stamps = [f"{name} {stamp(self._project.root / name)}" for name in left_out]
        job = self._job(Order("", tree, None, Setting(in_copy=True)))
        overlaid = [self._trees.prefix + name for name in left_out]
        path = self._path(tree, stamps, in_copy)
        return self._result(replace(job, result=path, in_copy=in_copy, overlaid=overlaid))

    def adopt(self, run: Run) -> None:
        """Let this stand as the usual result for its tree."""
        run.disturbed = False
        self._storage.put(self._path(run.tree, None, USUAL), run)

    def forget(self, tree: str) -> None:
        self._storage.drop_all_of(tree)

    def build_output(self) -> dict[str, set[str]]:
        prefix = self._trees.prefix
        output = lending.build_output(self._top, [path for path in self._lent if path.startswith(prefix)])
        return {path.removeprefix(prefix): stems for path, stems in output.items()}

    def _is_checked_out(self, tree: str) -> bool:
        return tree == self.checkout.tree and not self.checkout.left_out

    def _widened(self, order: Order, wanted: set[TestId]) -> Order:
        """The order of a run that was made already and has at least these tests, if there is one."""
        if self.has_run(order.tree):
            return order._replace(only=None)
        for path, run in self._storage.loaded.items():
            if path == self._path(order.tree, run.asked, USUAL) and wanted.issubset(run.asked or ()):
                return order._replace(only=run.asked)
        return order

    def _path(self, tree: str, *variant: object) -> str:
        return str(self._storage.folder / f"{tree}-{digest(_FORMAT, list(self._policy.suites), variant)}.json")

    def _job(self, order: Order) -> Job:
        what, tree, only, setting = order
        wanted = None if only is None else sorted(set(only))
        return Job(
            root=str(self._project.root),
            # A time limit follows from how long earlier runs took, and must not make the same run a different one.
            result=self._path(tree, wanted, setting._replace(timeout=0)),
            tree=tree,
            suites=list(self._policy.suites),
            only=wanted,
            leaving_out=list(setting.leaving_out),
            what=what or "the tests",
            timeout=setting.timeout or self._policy.timeout,
            may_break=bool(setting.timeout),
            in_copy=setting.in_copy or not self._is_checked_out(tree),
            withheld=list(setting.withheld),
        )

    def _ready(self, job: Job) -> Job:
        """With what takes time to find, and is needed only if it does run."""
        if not job.in_copy:
            self.ran_in_place = True
            return replace(job, changed=list(self._trees.changes(self._trees.of_commit("HEAD"), job.tree)))
        prefix = self._trees.prefix
        lent = (*self._lent, prefix + BACKLOG, prefix + ITEMS)
        return replace(job, lent=[name for name in lent if name.removeprefix(prefix) not in job.withheld])

    def _result(self, job: Job) -> Run:
        if run := self._storage.find(job):
            return run
        job = self._ready(job)
        if self._is_detached(job):
            perform_detached(job, self._project.tell)
        with turn_to_run(self._storage.folder):
            perform(job, self._project.tell, self._forks)  # which finds the result, if another process has made it
        return self._storage.collect(job)

    def _is_detached(self, job: Job) -> bool:
        is_small = job.in_copy and job.only and can_select(job.suites, job.only)
        return CAN_DETACH and self._storage.detached and not is_small

    @cached_property
    def _top(self) -> Path:
        return checkout_of(self._project.root) or self._project.root

    @cached_property
    def _lent(self) -> list[str]:
        """From the repository's top."""
        prefix, checkout = self._trees.prefix, self.checkout
        not_lent = {prefix + name for name in (*checkout.left_out, *checkout.new_files)}
        paths = [*lending.local_files(self._top), *(prefix + name for name in checkout.local_code)]
        return [path for path in dict.fromkeys(paths) if path not in not_lent]
