"""Makes one run, in the checkout or in a copy, and stores its result.

As a program it does that in a process of its own, which outlasts whoever asked, so that a shell's time-out loses no
run. The next command finds the result, or waits at the lock for it.
"""

import os
import re
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO

from msgspec import Struct, field

from isdlc.project import git, records
from isdlc.project.config import Suite
from isdlc.project.errors import Refusal
from isdlc.project.files import write_atomic
from isdlc.project.layout import is_own_document
from isdlc.project.locks import locked_file
from isdlc.project.secrets import Redactor
from isdlc.project.stamps import content_digest
from isdlc.project.text import now
from isdlc.project.uncommitted import uncommitted
from isdlc.project.worktrees import checkout_of, git_folder, prefix_of
from isdlc.proof.copies import copy_of, drop_bytecode, number_of
from isdlc.proof.lending import environment_for, environment_in_place
from isdlc.runners.files import is_by_product
from isdlc.runners.forks import Forks
from isdlc.runners.results import Fault, Run, TestId, Written
from isdlc.runners.runner import Invocation
from isdlc.runners.suites import Place, run_suites

CAN_DETACH = hasattr(os, "fork")
_GROUP = "running.pid"


class Job(Struct, kw_only=True):
    root: str
    result: str  # the file for it
    tree: str
    suites: list[Suite]
    only: list[TestId] | None
    leaving_out: list[TestId]
    command: str = ""  # to run in place of the suites, such as a linter
    what: str  # for showing progress
    timeout: float
    may_break: bool  # and that is then its result, to be stored like any other
    in_copy: bool
    withheld: list[str]
    lent: list[str] = field(default_factory=list)  # to a copy, from the repository's top
    overlaid: list[str] = field(default_factory=list)  # likewise, but even where the tree has a version of its own
    changed: list[str] = field(default_factory=list)  # where the tree differs from the checkout's commit
    shared: bool = False  # other tests may run at the same time


def turn_to_run(results: Path, wait: float | None = None) -> AbstractContextManager[None]:
    """Held while tests run, so that the runs of two commands never meet."""
    return locked_file(results / "running.lock", "tests", wait)


def perform(job: Job, tell: Callable[[str], None], forks: Forks | None = None) -> None:
    """Whoever calls this has the turn to run."""
    root, result, started = Path(job.root), Path(job.result), time.monotonic()
    doing = f"running {job.what}"

    def tell_line(line: str) -> None:
        tell(f"{doing}, {time.monotonic() - started:.0f} s: {line[-60:]}" if line else doing)

    if result.exists():  # the run that this one waited for was the same
        return
    tell_line("")
    run = Run(tree=job.tree, at=now(), asked=job.only, in_copy=job.in_copy, unconfirmed=job.shared)
    before = {} if job.in_copy else _state_of_checkout(root, job.changed)
    try:
        with _place(job, tell_line, forks) as place:
            if job.command:
                _run_command(job.command, place, run)
            else:
                run_suites(job.suites, place, run, job.only, job.leaving_out)
                if job.in_copy and job.only is None:
                    run.written = _written_in(place.root, root)
    except Refusal as refusal:
        run.fault = Fault("run-broken", refusal.message, refusal.fix)
    run.disturbed = not job.in_copy and before != _state_of_checkout(root, job.changed)
    write_atomic(result, records.encode(run))


def _written_in(copy: Path, root: Path) -> Written:
    """Other than what the copy was lent."""

    def listed(*options: str) -> list[str]:
        return git.split(git.ask(copy, "ls-files", "-z", *options) or "")

    def made(*options: str) -> list[str]:
        paths = listed("--others", "--exclude-standard", *options)
        return [path for path in paths if not (is_by_product(path) or os.path.lexists(root / path))]

    rewritten = {path: content_digest(copy / path) for path in listed("--modified")}
    return Written(rewritten, made(), made("--ignored", "--directory"))


def _run_command(command: str, place: Place, run: Run) -> None:
    done = place.run(Invocation(command), place.root)
    run.exit_code, run.seconds = done.exit_code, done.seconds
    run.output = place.tidy("\n".join(done.lines)).splitlines()
    if not done.ran:
        run.fault = Fault("run-timeout" if done.timed_out else "run-broken", done.tail(), "Mend what stops it.")


@contextmanager
def _place(job: Job, tell: Callable[[str], None], forks: Forks | None) -> Iterator[Place]:
    root = Path(job.root)
    redact = Redactor(root)
    if not job.in_copy:
        drop_bytecode(root, job.changed)
        yield Place(root, environment_in_place(root), job.timeout, tell, redact)
        return
    top = checkout_of(root) or root
    with copy_of(top, job.tree, job.lent, job.overlaid) as copy:
        # Cargo goes by the times of files, so each copy keeps its own output.
        output = git_folder(top) / "isdlc/cargo" / number_of(copy)
        environment = environment_for(copy, top) | {"CARGO_TARGET_DIR": str(output)}

        def rewrite(command: str) -> str:
            """Our own reporters may lie in the checkout too, in its environment."""
            ours = re.escape(str(Path(__file__).parents[1]))
            return re.sub(rf"(?!{ours}){re.escape(str(top))}(?=[/\s'\";&]|$)", lambda _: str(copy), command)

        yield Place(copy / prefix_of(root), environment, job.timeout, tell, redact, rewrite, forks)


def _state_of_checkout(root: Path, changed: list[str]) -> dict[str, str]:
    paths = {*changed, *uncommitted(root).changed}
    return {path: content_digest(root / path) for path in paths if not is_own_document(path)}


def perform_detached(job: Job, tell: Callable[[str], None], patience: float | None = None) -> None:
    """Wait for its end, or for at most `patience` seconds."""
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet, start_new_session=True) as starter:
        assert starter.stdin and starter.stdout
        deadline = time.monotonic() + (patience or 0)
        try:
            with starter.stdin:
                starter.stdin.write(records.encode(job))
            while patience is None or _speaks_before(starter.stdout, deadline):
                if not (line := starter.stdout.readline()):
                    break
                tell(line.decode("utf-8", "replace").rstrip())
        except KeyboardInterrupt:  # a person wants it stopped, which a time-out does not
            with suppress(ProcessLookupError):
                os.killpg(starter.pid, signal.SIGTERM)
            raise


def stop_detached(results: Path) -> None:
    """Stop the run that a process of its own is making, if there is one."""
    with suppress(OSError, ValueError):
        group = int((results / _GROUP).read_bytes())
        try:
            with turn_to_run(results, wait=0):  # the file is then that of a process which was killed
                pass
        except Refusal:
            os.killpg(group, signal.SIGTERM)
        (results / _GROUP).unlink()


def _speaks_before(stream: IO[bytes], deadline: float) -> bool:
    left = deadline - time.monotonic()
    return left > 0 and bool(select.select([stream], [], [], left)[0])


def _tell_whoever_asked(activity: str) -> None:
    with suppress(OSError):  # they may be gone
        os.write(1, f"{activity}\n".encode("utf-8", "replace"))


if __name__ == "__main__" and sys.platform != "win32":
    wanted = records.decode(sys.stdin.buffer.read(), Job)
    if not os.fork():  # orphaned, so that killing a tree of processes misses it
        folder = Path(wanted.result).parent
        with turn_to_run(folder):
            write_atomic(folder / _GROUP, str(os.getpgrp()))
            perform(wanted, _tell_whoever_asked)
            (folder / _GROUP).unlink()
