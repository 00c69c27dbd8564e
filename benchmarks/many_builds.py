"""20 items at one job and at four, with a scripted agent that waits; then eight clones racing for 50.

python benchmarks/many_builds.py [SECONDS_A_TURN]
"""

import os
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fixtures
from support import many
from support.ci_runner import run_matrix
from support.sample import CONFIG, new_project
from support.tracker_servers import TOKEN, GitHub

WAIT = float(sys.argv[1]) if sys.argv[1:] else 2


def project(root, count, settings=""):
    repo = new_project(root, many.PROJECT | {CONFIG: many.SETTINGS + settings})
    repo.json("close", "1.1")
    for number in range(count):
        repo.json("add", f"Item {number}")
    repo.commit()
    return repo


with tempfile.TemporaryDirectory() as name:
    folder, seconds = Path(name), {}
    fixtures.clean_environment(folder)
    for jobs in (1, 4):
        repo, started = project(folder / f"jobs-{jobs}", 20), time.perf_counter()
        done = repo.json("build", "--ready", "--light", "--merge", f"--jobs={jobs}", "--agent", many.agent(wait=WAIT))
        seconds[jobs] = time.perf_counter() - started
        print(
            f"--jobs {jobs}: {seconds[jobs]:.0f} s, {dict(Counter(item['state'] for item in done['items']))}",
            flush=True,
        )
    print(f"{seconds[1] / seconds[4]:.2f} times faster")

    hub, origin = GitHub(), folder / "origin.git"
    os.environ["GH_ENTERPRISE_TOKEN"] = TOKEN
    repo = project(folder / "team", 50, f"[github]\nurl = '{hub.url}'\nrepo = 'acme/app'\n")
    repo.git("clone", "--bare", ".", str(origin))
    with ThreadPoolExecutor(8) as pool:
        built = list(pool.map(lambda n: run_matrix(origin, folder / f"runner-{n}", many.agent()), range(8)))
    counts = Counter(item for items in built for item in items)
    print(f"8 clones built {[len(items) for items in built]}: {len(counts)} items, each {set(counts.values())} time")
    print(f"{len(hub.pulls)} pull requests")
