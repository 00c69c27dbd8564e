"""How the commands that need copies grow with a repository's files. The suite is a few quick tests under pytest.

python benchmarks/growth.py SOURCE_DIR
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import fixtures
from support import sample

FILES = sorted(path for path in Path(sys.argv[1]).rglob("*") if path.is_file())


def seconds_by_command(root, files):
    for file in files:
        target = root / "large" / file.relative_to(sys.argv[1])
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, target)
    repo, taken = sample.new_project(root), {}
    sample.configure(repo, "python -m pytest -q tests --junitxml={junit}")
    repo.commit()

    def timed(title, *words):
        started = time.perf_counter()
        repo.json(*words)
        taken[title] = time.perf_counter() - started

    timed("The first `build`, which makes a copy", "build", sample.SLUG, "--yes")
    sample.advance_to(repo, "05")
    for phase, title in (("05", "The red gate"), ("06", "The green gate, with planted faults"), ("08", "The finish")):
        sample.do(repo, phase)
        timed(title, "advance")
    timed("`verify`", "verify")
    timed("`check`", "check", "--rerun")
    timed("`check` again", "check")
    timed("`merge`", "merge", sample.SLUG)
    repo.json("add", "Another thing")
    timed("The next `build`", "build", "another-thing", "--yes")
    return taken


with tempfile.TemporaryDirectory() as folder:
    fixtures.clean_environment(folder)
    small, large = (seconds_by_command(Path(folder, str(step), "project"), FILES[::step]) for step in (10, 1))
print(f"| Command | {len(FILES[::10]):,} files, s | {len(FILES):,} files, s | Growth |\n|---|---|---|---|")
for title in small:
    print(f"| {title} | {small[title]:.2f} | {large[title]:.2f} | {large[title] / small[title]:.1f} |")
