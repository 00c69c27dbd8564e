"""Makes one run, in the checkout or in a copy, and stores its result.

As a program it does that in a process of its own, which outlasts whoever asked, so that a shell's time-out loses no
run. The next command finds the result, or waits at the lock for it.
"""

import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from isdlc.project import records
from isdlc.project.config import Suite
from isdlc.project.errors import Refusal
from isdlc.project.files import write_atomic
from isdlc.project.layout import is_own_document
from isdlc.project.locks import locked_file
from isdlc.project.secrets import Redactor
from isdlc.project.stamps import content_digest
from isdlc.project.text import now
from isdlc.project.uncommitted import uncommitted
from isdlc.project.worktrees import checkout_of, prefix_of, shared_git_folder
from isdlc.proof.copies import copy_of, environment_for, environment_in_place, lend
from isdlc.runners.results import Fault, Run, TestId
from isdlc.runners.runner import Invocation
from isdlc.runners.suites import Place, run_suites

CAN_DETACH = hasattr(os, "fork")


class Job(Struct, kw_only=True):
    root: str
    result: str  # the file for it
    tree: str
    suites: list[Suite]
    only: list[TestId] | None
    command: str  # to run in place of the suites, such as a linter
    what: str  # for showing progress
    timeout: float
    in_copy: bool
    lent: list[str]  # to a copy, from the repository's top
    overlaid: list[str]  # likewise, but even where the tree has a version of its own
    changed: list[str]  # where the tree differs from the checkout's commit


def perform(job: Job, tell: Callable[[str], None]) -> None:
    root, result, started = Path(job.root), Path(job.result), time.monotonic()
    doing = f"running {job.what}"

    def tell_line(line: str) -> None:
        tell(f"{doing}, {time.monotonic() - started:.0f} s: {line[-60:]}" if line else doing)

    with locked_file(result.with_name("running.lock"), "tests", wait=None):
        if result.exists():  # the run that this one waited for was the same
            return
        tell_line("")
        run = Run(tree=job.tree, at=now(), asked=job.only, in_copy=job.in_copy)
        before = {} if job.in_copy else _state_of_checkout(root, job.changed)
        try:
            with _place(job, tell_line) as place:
                if job.command:
                    _run_command(job.command, place, run)
                else:
                    run_suites(job.suites, place, run, job.only)
        except Refusal as refusal:
            run.fault = Fault("run-broken", refusal.message, refusal.fix)
        run.disturbed = not job.in_copy and before != _state_of_checkout(root, job.changed)
        write_atomic(result, records.encode(run))


def _run_command(command: str, place: Place, run: Run) -> None:
    done = place.run(Invocation(command), place.root)
    run.exit_code, run.seconds = done.exit_code, done.seconds
    run.output = place.tidy("\n".join(done.lines)).splitlines()
    if not done.ran:
        run.fault = Fault("run-timeout" if done.timed_out else "run-broken", done.tail(), "Mend what stops it.")


@contextmanager
def _place(job: Job, tell: Callable[[str], None]) -> Iterator[Place]:
    root = Path(job.root)
    redact = Redactor(root)
    if not job.in_copy:
        _drop_bytecode(root, job.changed)
        yield Place(root, environment_in_place(root), job.timeout, tell, redact)
        return
    top = checkout_of(root) or root
    with copy_of(top, job.tree, job.lent) as copy:
        for path in job.overlaid:
            if (copy / path).is_file():
                (copy / path).unlink()
        lend(top, copy, job.overlaid)
        # Rust's dependencies are built once for all copies.
        environment = environment_for(copy, top) | {"CARGO_TARGET_DIR": str(shared_git_folder(top) / "isdlc/cargo")}

        def rewrite(command: str) -> str:
            """Our own reporters may lie in the checkout too, in its environment."""
            ours = re.escape(str(Path(__file__).parents[1]))
            return re.sub(rf"(?!{ours}){re.escape(str(top))}(?=[/\s'\";&]|$)", lambda _: str(copy), command)

        yield Place(copy / prefix_of(root), environment, job.timeout, tell, redact, rewrite)


def _state_of_checkout(root: Path, changed: list[str]) -> dict[str, str]:
    paths = {*changed, *uncommitted(root).changed}
    return {path: content_digest(root / path) for path in paths if not is_own_document(path)}


def _drop_bytecode(root: Path, paths: list[str]) -> None:
    """Python trusts bytecode whose source has the same size and second, which a quick edit can have."""
    for file in (root / path for path in paths):
        if file.suffix == ".py" and (cache := file.parent / "__pycache__").is_dir():
            for compiled in cache.iterdir():
                if compiled.name.startswith(f"{file.stem}."):
                    compiled.unlink(missing_ok=True)


def perform_detached(job: Job, tell: Callable[[str], None]) -> None:
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet, start_new_session=True) as starter:
        assert starter.stdin and starter.stdout
        try:
            with starter.stdin:
                starter.stdin.write(records.encode(job))
            for line in starter.stdout:
                tell(line.decode("utf-8", "replace").rstrip())
        except KeyboardInterrupt:  # a person wants it stopped, which a time-out does not
            with suppress(ProcessLookupError):
                os.killpg(starter.pid, signal.SIGTERM)
            raise


def _tell_whoever_asked(activity: str) -> None:
    with suppress(OSError):  # they may be gone
        os.write(1, f"{activity}\n".encode("utf-8", "replace"))


if __name__ == "__main__" and sys.platform != "win32":
    wanted = records.decode(sys.stdin.buffer.read(), Job)
    if not os.fork():  # orphaned, so that killing a tree of processes misses it
        perform(wanted, _tell_whoever_asked)
