"""Runs a long gate in a process of its own, so that it outlasts a shell's time-out and can be picked up again.

The worker only fills the ledger. Whoever asks next reads the results from there.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from isdlc.project.layout import Project

CAN_DETACH = hasattr(os, "fork")


def run_detached(project: Project, job: str, rerun: bool = False) -> None:
    command = [sys.executable, "-P", "-m", __name__, job, str(project.root), str(rerun)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet, start_new_session=True
    ) as starter:
        try:
            for line in starter.stdout or ():
                project.tell(line.decode("utf-8", "replace").rstrip())
        except KeyboardInterrupt:  # a person wants it stopped, which a time-out does not
            with suppress(ProcessLookupError):
                os.killpg(starter.pid, signal.SIGTERM)
            raise


def _tell(activity: str) -> None:
    with suppress(OSError):  # whoever asked may be gone
        os.write(1, f"{activity}\n".encode("utf-8", "replace"))


def _work(job: str, root: str, rerun: str) -> None:
    from isdlc.project.config import load_config
    from isdlc.project.monorepo import find_project
    from isdlc.workflow.advancing.gate import judge, ready_for_gate
    from isdlc.workflow.starting.baseline import measure_baseline
    from isdlc.workflow.state import load_state, require_build

    project = find_project(Path(root))._replace(root=Path(root), tell=_tell)
    if job == "baseline":
        measure_baseline(project, load_config(project), "worker")
    else:
        judge(project, ready_for_gate(project, require_build(load_state(project))), rerun == "True", "worker")


if (
    __name__ == "__main__" and sys.platform != "win32" and not os.fork()
):  # orphaned, so that killing a process tree misses it
    _work(*sys.argv[1:])
