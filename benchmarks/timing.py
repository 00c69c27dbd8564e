"""The median wall time of a whole process, and its peak memory."""

import os
import statistics
import subprocess
import tempfile
import time
from typing import NamedTuple


class Taken(NamedTuple):
    seconds: float
    megabytes: float


def measure(command, cwd, runs=11, before=lambda: None, stdin=b"", codes=(0,), env=None):
    """`command` may be a function that gives a different one for each run."""
    times, peak = [], 0
    for run in range(runs):
        before()
        argv = command(run) if callable(command) else command
        with tempfile.TemporaryFile() as feed, tempfile.TemporaryFile() as said:
            feed.write(stdin)
            feed.seek(0)
            started = time.perf_counter()
            shell = isinstance(argv, str)
            child = subprocess.Popen(argv, shell=shell, cwd=cwd, stdin=feed, stdout=said, stderr=said, env=env)
            _, status, usage = os.wait4(child.pid, 0)
            times.append(time.perf_counter() - started)
            child.returncode = os.waitstatus_to_exitcode(status)
            said.seek(0)
            assert child.returncode in codes, (argv, said.read()[-2000:])
        peak = max(peak, usage.ru_maxrss / 1024)
    return Taken(statistics.median(times), peak)


def in_turn(commands, rounds):
    """Each (command, cwd) once a round, so that a slow spell of the machine falls on all of them."""
    runs = [
        [measure(command(number) if callable(command) else command, cwd, runs=1) for command, cwd in commands]
        for number in range(rounds)
    ]
    return [
        Taken(statistics.median(run.seconds for run in own), max(run.megabytes for run in own))
        for own in zip(*runs, strict=True)
    ]
