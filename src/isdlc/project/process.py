"""Running a test runner or an agent, so that nothing it starts outlives it or us."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from isdlc.project.git import clean_environment

_LONGEST_LINE = 20_000_000
_KEPT_LINES = 20_000
_GRACE_SECONDS = 2
_LINGER_SECONDS = 3


class Finished(NamedTuple):
    exit_code: int
    timed_out: bool
    seconds: float
    lines: list[str]  # the last ones, with standard error among them

    @property
    def ran(self) -> bool:
        """It was found, and came to its own end."""
        return not self.timed_out and self.exit_code not in (126, 127)

    def tail(self, count: int = 25) -> str:
        return "\n".join(self.lines[-count:]).strip()


def run(
    command: str | list[str],
    cwd: Path,
    timeout: float,
    *,
    environment: Mapping[str, str] | None = None,
    stdin: str = "",
    on_line: Callable[[str], None] = lambda _line: None,
    is_done: Callable[[], bool] | None = None,
) -> Finished:
    """Run a shell line or an argument list, in a process group of its own.

    `is_done` is asked now and then. A process that is still there some seconds after a yes is stopped.
    """
    started = time.monotonic()
    with tempfile.TemporaryFile() as feed:
        feed.write(stdin.encode("utf-8", "replace"))
        feed.seek(0)
        child = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=cwd,
            env={**clean_environment(), **(environment or {})},
            stdin=feed,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    lines: deque[str] = deque(maxlen=_KEPT_LINES)
    reader = threading.Thread(target=_read, args=(child.stdout, lines, on_line), daemon=True)
    # Popen.wait(timeout) polls, which would add up to 50 ms to every run.
    waiter = threading.Thread(target=child.wait, daemon=True)
    with _stopped_with_us(child):
        reader.start()
        waiter.start()
        lingers = _wait(waiter, started + timeout, is_done)
        timed_out = waiter.is_alive() and not lingers
    reader.join(_GRACE_SECONDS)
    exit_code = child.wait()
    return Finished(0 if lingers else exit_code, timed_out, time.monotonic() - started, list(lines))


def _wait(waiter: threading.Thread, deadline: float, is_done: Callable[[], bool] | None) -> bool:
    """Wait for the process or the deadline. True if it has done its work and does not end."""
    was_done = False
    while waiter.is_alive() and (left := deadline - time.monotonic()) > 0:
        waiter.join(min(left, _LINGER_SECONDS) if is_done else left)
        if waiter.is_alive() and is_done:
            if was_done:
                return True
            was_done = is_done()
    return False


def _read(stream: IO[bytes], lines: deque[str], on_line: Callable[[str], None]) -> None:
    with stream:
        while data := stream.readline(_LONGEST_LINE):
            line = data.decode("utf-8", "replace").rstrip()
            lines.append(line[:500])
            on_line(line)


@contextmanager
def _stopped_with_us(child: "subprocess.Popen[bytes]") -> Iterator[None]:
    if sys.platform == "win32":
        try:
            yield
        finally:
            if child.returncode is None:
                subprocess.run(["taskkill", "/T", "/F", "/PID", str(child.pid)], capture_output=True)
        return
    # If we are killed outright the pipe closes, and the watcher stops the group in our place.
    script = f"read _; kill -TERM -$0 && sleep {_GRACE_SECONDS} && kill -KILL -$0"
    with subprocess.Popen(
        ["/bin/sh", "-c", script, str(child.pid)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as watcher:
        try:
            yield
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGTERM)
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_GRACE_SECONDS)
                os.killpg(child.pid, signal.SIGKILL)
            watcher.kill()
