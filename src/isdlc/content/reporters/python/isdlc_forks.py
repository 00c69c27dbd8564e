"""A pytest plugin that waits, before any of the project's code is loaded, and forks for each run that it is asked for.

Each request is a JSON line on standard input, with `scratch` (the folder that stands for ISDLC_SCRATCH in the
arguments), `output` (a file) and `timeout`. The answer is a line with the exit code, or `timeout`.
"""

from __future__ import annotations

import atexit
import gc
import importlib
import json
import os
import select
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pytest


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> Iterator[None]:
    if scratch := os.environ.pop("ISDLC_SCRATCH", ""):
        request = serve()
        args[:] = [word.replace(scratch, request["scratch"]) for word in args]
        if early_config.pluginmanager.hasplugin("xdist"):
            args.append("-n0")  # its workers would each start afresh
    yield


def serve() -> dict[str, Any]:
    """Returns only in a child."""
    folder, top = os.getcwd(), os.environ["ISDLC_COPY"] + os.sep
    files = (str(vars(module).get("__file__")) for module in list(sys.modules.values()) if hasattr(module, "__dict__"))
    if any(file.startswith(top) and "-packages" not in file for file in files):
        os._exit(0)  # the project is itself a plugin, and a child would run its old code
    os.close(os.pidfd_open(os.getpid()))  # which fails here if the system cannot do it
    gc.freeze()
    os.write(1, b"\nisdlc ready\n")
    for line in sys.stdin:
        request: dict[str, Any] = json.loads(line)
        if not (child := os.fork()):
            enter(folder, request["output"])
            return request
        os.write(1, f"{wait_for(child, request['timeout'])}\n".encode())
    os._exit(0)


def enter(folder: str, output: str) -> None:
    os.setsid()
    os.chdir(folder)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT), 1)
    os.dup2(1, 2)
    importlib.invalidate_caches()


def wait_for(child: int, timeout: float) -> int | str:
    """Standard input closes if isdlc is killed, and then the child is stopped too."""
    ending = os.pidfd_open(child)
    has_ended = ending in select.select([ending, 0], [], [], timeout)[0]
    os.close(ending)
    with suppress(ProcessLookupError):
        os.killpg(child, signal.SIGKILL)
    status = os.waitpid(child, 0)[1]
    return os.waitstatus_to_exitcode(status) if has_ended else "timeout"


def pytest_sessionfinish(session: Any, exitstatus: int) -> None:
    def leave() -> None:
        """A thread that a test has left running would keep the child alive."""
        atexit._run_exitfuncs()
        sys.stdout.flush()
        os._exit(exitstatus)

    session.config.add_cleanup(leave)
