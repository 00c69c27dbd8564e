"""Runners that stay loaded between runs, and fork for each, so that their start-up is paid once."""

import json
import subprocess
import time
import weakref
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from isdlc.project.git import clean_environment
from isdlc.project.process import Finished

_READY = "isdlc ready\n"
_Loaded = subprocess.Popen[str]


class Forks:
    """The other end is `content/reporters/python/isdlc_forks.py`. Each runner ends when its input is closed."""

    def __init__(self) -> None:
        self._loaded: dict[str, _Loaded | None] = {}
        weakref.finalize(self, _stop_all, self._loaded)

    def run(
        self, command: str, folder: Path, timeout: float, environment: Mapping[str, str], scratch: Path, settings: str
    ) -> Finished | None:
        """None if it must be run in the usual way. The command differs between runs only in its `scratch` folder."""
        started, output = time.monotonic(), scratch / "output"
        key = repr((command.replace(str(scratch), ""), folder, environment, settings))
        if key not in self._loaded:
            self._loaded[key] = _load(command, folder, {**environment, "ISDLC_SCRATCH": str(scratch)})
        if not (runner := self._loaded[key]):
            return None
        assert runner.stdin and runner.stdout
        with suppress(OSError):
            request = {"scratch": str(scratch), "output": str(output), "timeout": timeout}
            print(json.dumps(request), file=runner.stdin, flush=True)
            if answer := runner.stdout.readline().strip():
                lines = output.read_text("utf-8", "replace").splitlines()[-1000:]
                timed_out = answer == "timeout"
                return Finished(1 if timed_out else int(answer), timed_out, time.monotonic() - started, lines)
        return None


def _load(command: str, folder: Path, environment: Mapping[str, str]) -> _Loaded | None:
    runner = subprocess.Popen(
        command,
        shell=True,
        cwd=folder,
        env={**clean_environment(), **environment},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    )
    if _READY in (runner.stdout or ()):
        return runner
    runner.communicate()
    return None


def _stop_all(loaded: dict[str, _Loaded | None]) -> None:
    for runner in filter(None, loaded.values()):
        with suppress(OSError):
            assert runner.stdin and runner.stdout
            runner.stdin.close()
            runner.wait()
            runner.stdout.close()
