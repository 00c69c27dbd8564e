"""A first `isdlc check` beside reprove, one after the other, on real commits that change both source and tests.

python benchmarks/check_cost.py CLONE:COUNT...

Each clone is a pytest project with reprove in its own .venv, and its checkout is overwritten. PEER_PREFIX, if set, is
put before reprove's command. reprove stops early if any test fails, so those commits are passed over.
"""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean

from isdlc.runners.files import TestFiles

PREFIX = shlex.split(os.environ.get("PEER_PREFIX", ""))
MOST_TRIED = 300


def git(clone, *words):
    return subprocess.check_output(["git", *words], cwd=clone, text=True).split()


def timed(clone, *command):
    """The seconds that it took, and its exit code."""
    started = time.perf_counter()
    code = subprocess.run(command, cwd=clone, capture_output=True).returncode
    return time.perf_counter() - started, code


def timings(clone, count):
    """For each commit, newest first: a plain run of its suite, our check, and reprove's."""
    found, tests = [], TestFiles()
    for commit in git(clone, "log", "--no-merges", f"-{MOST_TRIED}", "--format=%h", "origin/HEAD"):
        changed = git(clone, "show", "--format=", "--name-only", commit, "--", "*.py")
        if len(found) == count or {path in tests for path in changed} != {True, False}:
            continue
        git(clone, "checkout", "--quiet", "--force", "--detach", commit)
        plain, code = timed(clone, ".venv/bin/python", "-m", "pytest", "-q")
        if not code:
            ours, _ = timed(clone, sys.executable, "-m", "isdlc", "check", "--rerun", "--base", "HEAD~1")
            peer, _ = timed(clone, *PREFIX, clone / ".venv/bin/reprove", "verify", "--base", "HEAD~1", "--no-llm")
            found.append((plain, ours, peer))
    return found


def row(title, found):
    plain, ours, peer = map(geometric_mean, zip(*found, strict=True))
    print(f"| {title} | {len(found)} | {plain:.1f} | {ours:.1f} | {peer:.1f} | {peer / ours:.1f} |", flush=True)


print("| Repository | Commits | Plain run s | isdlc s | reprove s | Ratio |\n|---|---|---|---|---|---|")
everything = []
for argument in sys.argv[1:]:
    folder, _, wanted = argument.rpartition(":")
    own = timings(Path(folder).resolve(), int(wanted))
    row(Path(folder).name, own)
    everything += own
row("All", everything)
