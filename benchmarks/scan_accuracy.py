"""How often the scan finds the files that a real issue's fix changed, and the fitting of its weights.

    python benchmarks/scan_accuracy.py CASES.jsonl WORK_DIR [--write]

Each line of CASES has `id` (REPOSITORY__...), `text`, `gold_files` and `sdist` (`name==version`).
Each repository is scored with weights fitted on all the others. `--write` stores the fit on all of them.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from isdlc.project.content import PACKAGED
from isdlc.scan.search.index import CodeIndex
from isdlc.scan.search.neighbours import ties_to
from isdlc.scan.search.ranking import CONTENDERS, weigh
from isdlc.scan.search.request import Request
from isdlc.scan.search.signals import gather

CASES, WORK = Path(sys.argv[1]), Path(sys.argv[2]).resolve()
TITLE_SHARE = 0.3  # how much a title alone counts in the fit, beside the whole issue
UNFITTED = {"past commits": 1.5, "changes with the best": 1.5}


def index_of(spec):
    source = WORK / "src" / spec
    if not source.exists():
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            fetch = [sys.executable, "-m", "unearth", "--no-binary", "-d", folder, spec]
            subprocess.run(fetch, check=True, capture_output=True)
            shutil.unpack_archive(next(Path(folder).iterdir()), f"{folder}/unpacked")
            shutil.move(next(Path(folder, "unpacked").iterdir()), source)
    return CodeIndex(source, WORK / "ix" / spec)


def by_release(job, cases):
    releases = sorted({case["sdist"] for case in cases})
    with Pool() as pool:
        groups = pool.map(job, [[case for case in cases if case["sdist"] == spec] for spec in releases], 1)
    return [case for group in groups for case in group]


def with_signals(cases):
    index = index_of(cases[0]["sdist"])
    return [
        case | {"repo": case["id"].split("__")[0], "title": title, "found": dict(gather(index, Request(text)))}
        for case in cases
        for title, text in ((False, case["text"]), (True, case["text"].partition("\n")[0]))
    ]


def with_ties(cases):
    index = index_of(cases[0]["sdist"])
    return [case | {"ties": ties_to(index, case["order"][0], case["order"][:CONTENDERS])} for case in cases]


def fit(groups):
    """Softmax regression. A group is (signals of each file, offset of each, which are right, weight)."""
    groups = [group for group in groups if any(group[2])]
    names = sorted({name for rows, *_ in groups for row in rows for name in row})
    x = np.array([[row.get(name, 0) for name in names] for rows, *_ in groups for row in rows], float)
    offset = np.concatenate([group[1] for group in groups])
    wanted = np.concatenate([np.array(right) * weight / sum(right) for _, _, right, weight in groups])
    sizes = np.array([len(group[0]) for group in groups])
    starts, share = np.r_[0, sizes.cumsum()[:-1]], np.repeat([group[3] for group in groups], sizes)

    def loss(weights):
        score = x @ weights + offset
        odds = np.exp(score - np.repeat(np.maximum.reduceat(score, starts), sizes))
        chance = odds / np.repeat(np.add.reduceat(odds, starts), sizes)
        return weights @ weights / 2 - wanted @ np.log(chance + 1e-300), x.T @ (chance * share - wanted) + weights

    return dict(zip(names, minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x, strict=True))


def fit_signals(cases):
    return fit(
        (list(found.values()), np.zeros(len(found)), [path in gold for path in found], TITLE_SHARE if title else 1)
        for found, gold, title in ((case["found"], case["gold_files"], case["title"]) for case in cases)
    )


def fit_ties(cases):
    """For changes to several files, where the ties are meant to help."""
    return fit(
        (list(ties.values()), [case["scores"][path] for path in ties], [path in case["gold_files"] for path in ties], 1)
        for case in cases
        if (ties := case["ties"]) and len(case["gold_files"]) > 1
    )


def line(label, cases):
    places = [next((n for n, path in enumerate(c["order"]) if path in c["gold_files"]), 99) for c in cases]
    shares = (f"{100 * np.mean([place < top for place in places]):.1f}" for top in (1, 5, 10))
    print(f"| {label} | {len(cases)} | {' | '.join(shares)} |")


def main():
    (WORK / "src").mkdir(parents=True, exist_ok=True)
    cases = by_release(with_signals, [json.loads(text) for text in CASES.read_text().splitlines()])
    repos = sorted({case["repo"] for case in cases})
    held_out = {repo: fit_signals([case for case in cases if case["repo"] != repo]) for repo in repos}
    for case in cases:
        case["scores"] = {path: weigh(signals, held_out[case["repo"]]) for path, signals in case["found"].items()}
        case["order"] = sorted(case["scores"], key=case["scores"].get, reverse=True) or [case["gold_files"][0] + "?"]
    cases = by_release(with_ties, cases)
    held_out = {repo: fit_ties([case for case in cases if case["repo"] != repo]) for repo in repos}
    for case in cases:
        lifted = {p: case["scores"][p] + weigh(ties, held_out[case["repo"]]) for p, ties in case["ties"].items()}
        case["order"] = [case["order"][0], *sorted(lifted, key=lifted.get, reverse=True)]

    whole = [case for case in cases if not case["title"]]
    print("| Queries | Issues | First | Top 5 | Top 10 |\n|---|---|---|---|---|")
    line("Whole issue", whole)
    line("Whole issue, one file changed", [case for case in whole if len(case["gold_files"]) == 1])
    line("Title only", [case for case in cases if case["title"]])
    for repo in repos:
        line(repo, [case for case in whole if case["repo"] == repo])
    several = [set(case["gold_files"]) <= set(case["order"][:10]) for case in whole if len(case["gold_files"]) > 1]
    print(f"\nAll files in the top 10, of {len(several)} changes to several: {100 * np.mean(several):.1f}%")
    if "--write" in sys.argv:
        rows = [f'"{name}" = {weight:.2f}' for name, weight in (fit_signals(cases) | fit_ties(cases)).items()]
        chosen = [f'"{name}" = {weight}' for name, weight in UNFITTED.items()]
        parts = [
            "# Fitted by benchmarks/scan_accuracy.py.",
            *rows,
            "",
            "# Chosen, since releases have no history.",
            *chosen,
        ]
        (PACKAGED / "scan-weights.toml").write_text("\n".join(parts) + "\n")


if __name__ == "__main__":
    main()
