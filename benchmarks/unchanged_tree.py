"""The commands of a running build on a tree that has not changed, each in turn with `status` and `git status`.

python benchmarks/unchanged_tree.py LARGE_SOURCE_DIR
"""

import contextlib
import statistics
import sys
import tempfile
from pathlib import Path

import fixtures
from support import many
from timing import measure

ROUNDS = 41
SETTINGS = ["10", "1000", "10000", "large"]
PATIENT = f"[limits]\nsame_failures = {ROUNDS * 2}\nred_runs = {ROUNDS * 2}\n"


def timed(root):
    times = {}

    def run(label, line, code=0):
        times.setdefault(label, []).append(measure(line.split(), root, runs=1, codes=(code,)).seconds * 1000)

    def work(phase):
        with contextlib.chdir(root):
            many.work(phase, "thing", "docs/requirements/thing")

    fixtures.shell(root, "isdlc build thing --light --yes")
    for phase in ("01", "02", "05"):
        work(phase)
        fixtures.shell(root, "isdlc advance")
    run("", "isdlc advance", 3)
    for _ in range(ROUNDS):
        run("`git status`", "git --no-optional-locks status")
        run("`status`", "isdlc status")
        run("`next`", "isdlc next")
        run("`gate-check`, repeated", "isdlc gate-check", 3)
        run("`advance`, refused again", "isdlc advance", 3)
    work("06")
    state = root / ".isdlc/state.json"
    before = state.read_bytes()
    for _ in range(ROUNDS // 4):
        state.write_bytes(before)
        run("", "isdlc gate-check")
        run("`advance` that passes, after `gate-check`", "isdlc advance")
    return {label: statistics.median(runs) for label, runs in times.items() if label}


results = []
for setting in SETTINGS:
    with tempfile.TemporaryDirectory() as folder:
        fixtures.clean_environment(folder)
        fixtures.ready_to_build(Path(folder, "project"), setting, sys.argv[1], PATIENT)
        results.append(timed(Path(folder, "project")))
print(f"| ms | {' | '.join(map(fixtures.heading, SETTINGS))} |\n{'|---' * (len(SETTINGS) + 1)}|")
for label in results[0]:
    print(f"| {label} | {' | '.join(f'{result[label]:.0f}' for result in results)} |")
