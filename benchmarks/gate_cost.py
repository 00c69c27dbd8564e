"""A gate's own time, beyond the test run, in a large repository with a real run of 15,000 tests.

python benchmarks/gate_cost.py SOURCE_DIR
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import fixtures
from support import sample

MANY = "import pytest\n" + "".join(
    f"@pytest.mark.parametrize('n', range(10))\ndef test_{number}(n):\n    assert n >= 0\n" for number in range(15)
)

with tempfile.TemporaryDirectory() as folder:
    fixtures.clean_environment(folder)
    root = Path(folder, "project")
    shutil.copytree(sys.argv[1], root / "large")
    files = sample.DEMO["project"] | {f"tests/test_many_{number}.py": MANY for number in range(100)}
    repo = sample.new_project(root, files)
    clock = f'{sys.executable} -S -c "import time; print(time.time())" >> {folder}/clock'
    sample.configure(repo, f"{clock}; python -m pytest -q tests --junitxml={{junit}}; s=$?; {clock}; exit $s")
    sample.start(repo, "05")
    print(
        f"{len(repo.git('ls-files').splitlines()):,} files\n\n| Gate | Test run s | Own s | Share |\n|---|---|---|---|"
    )
    for phase in ("05", "06", "08"):
        sample.do(repo, phase)
        Path(folder, "clock").write_text("")
        started = time.time()
        repo.json("advance")
        whole, marks = time.time() - started, list(map(float, Path(folder, "clock").read_text().split()))
        run = sum(marks[1::2]) - sum(marks[::2])
        print(f"| {phase} | {run:.1f} | {whole - run:.2f} | {f'{(whole - run) / run:.0%}' if run else 'no run'} |")
