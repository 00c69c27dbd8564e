"""How soon the board shows its cards, a search, and a change on disk, in Chromium.

python benchmarks/board_speed.py
"""

import statistics
import tempfile
import time
from pathlib import Path

import fixtures
from support.board import chromium, serving


def until(page, selector):
    started = time.perf_counter()
    page.wait_for_function("selector => document.querySelector(selector)", arg=selector)
    return time.perf_counter() - started


print(
    "| Items | Server ready s | First cards s | Search s | Change shown, median s | Worst of 7 |\n" + "|---" * 6 + "|"
)
for size in (10, 10_000):
    with tempfile.TemporaryDirectory() as folder:
        fixtures.clean_environment(folder)
        fixtures.ours(root := Path(folder, "project"), size)
        started = time.perf_counter()
        with serving(root) as url:
            ready = time.perf_counter() - started
            with chromium() as browser:
                page = browser.new_page(bypass_csp=True)  # for our own waiting function
                started = time.perf_counter()
                page.goto(url)
                until(page, ".card")
                first, started = time.perf_counter() - started, time.perf_counter()
                page.fill("#search", "fresh")
                until(page, ".raw .none")
                search, changes = time.perf_counter() - started, []
                for number in range(7):
                    fixtures.shell(root, f"isdlc add Fresh {number}")
                    changes.append(until(page, f"#card-fresh-{number}"))
    cells = (ready, first, search, statistics.median(changes), max(changes))
    print(f"| {size:,} | {' | '.join(f'{cell:.2f}' for cell in cells)} |")
