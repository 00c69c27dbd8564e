"""A project with many independent items, and a worker for them. As a program, it is that worker."""

import os
import sys
import time
from pathlib import Path

# Plain TAP from the shell, so that many builds cost little.
SUITE = 'n=0; for t in tests/*.sh; do n=$((n+1)); sh "$t" && echo "ok - $t" || echo "not ok - $t"; done; echo "1..$n"\n'
PROJECT = {"suite.sh": SUITE, "tests/base.sh": "true\n", "common.txt": "start\n"}
SETTINGS = "[tests]\ncommand = 'sh suite.sh > {tap}'\n"


def work(phase, item, folder):
    """An item named `shared-...` also changes common.txt, and `hopeless` is never implemented."""
    files = [f"{item}.txt", f"tests/{item}.sh", *["common.txt"] * item.startswith("shared")]
    by_phase = {
        "01": {f"{folder}/requirements-spec.md": "## US-1: It\n\n- AC-1: It is there.\n"},
        "02": {
            f"{folder}/impact-analysis.md": "| File | Change |\n|-|-|\n" + "".join(f"| {f} | new |\n" for f in files)
        },
        "05": {
            f"{folder}/test-strategy.md": f"| Criterion | Test |\n|-|-|\n| AC-1 | `tests/{item}.sh` |\n",
            f"tests/{item}.sh": f"test -e {item}.txt\n",
        },
        "06": {} if item == "hopeless" else {name: f"{item}\n" for name in files if name.endswith(".txt")},
        "08": {f"{folder}/code-review-report.md": "Verdict: approve\n\n- H1: If there is a hint, it is meant.\n"},
        "03": {f"{folder}/architecture-overview.md": "## Options\n\nA file.\n\n## Decision\n\nThat.\n"},
        "04": {f"{folder}/interface-spec.yaml": "file: text\n", f"{folder}/module-designs/it.md": "A file.\n"},
    }
    for name, text in by_phase[phase[:2]].items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def agent(log=os.devnull, wait=0):
    return f"command:{sys.executable} -S {__file__} {log} {wait}"


if __name__ == "__main__":
    with open(sys.argv[1], "a") as log:
        print(os.environ["ISDLC_ITEM"], os.environ["ISDLC_PHASE"][:2], file=log)
    time.sleep(float(sys.argv[2]))
    work(os.environ["ISDLC_PHASE"], os.environ["ISDLC_ITEM"], os.environ["ISDLC_ITEM_DIR"])
