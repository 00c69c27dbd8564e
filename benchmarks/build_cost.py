"""All that a person waits for in a build, as a ratio to one plain run of the suite. A script replays a real commit.

python benchmarks/build_cost.py [--think SECONDS] CLONE:COMMIT[:TEST_COMMAND]...

Each clone is clean, with its dependencies installed and ignored. The commit adds tests that fail without its source.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
import time
import tomllib
from collections import Counter
from pathlib import Path

import fixtures
from timing import measure

NAME = "build-cost"  # of the item, and of the scratch branch
COLUMNS = ("`build`", "Red", "Failed try", "Passing try", "The rest", "Merge")
TEST_FILE = re.compile(r"(^|/)(tests?|__tests__|testdata)/|(^|/)test_|[._](test|spec)\.")
TEST_NAME = r"(?:def (test\w+)|func (Test\w+)|(?:it|test)\(['\"](.+)['\"],)"
DOCUMENTS = {
    "requirements-spec.md": "# Replay\n\n## Stories\n\n### US-1: Replay\n\n- AC-1: Given the change, its tests pass.\n",
    "architecture-overview.md": "## Options\n\n1. Replay the commit.\n2. Write it anew.\n\n## Decision\n\nOption 1.\n",
    "interface-spec.yaml": "interfaces:\n  - name: change\n    input: as in the commit\n    output: as in the commit\n",
    "module-designs/change.md": "# Module\n\nThe code changes as it did in the commit.\n",
}


def git(root, *words):
    return subprocess.check_output(["git", *words], cwd=root, text=True).strip()


def set_up(root, commit, command):
    """Returns the test command. The settings that are written leave out lint and types, which are not the suite."""
    git(root, "checkout", "-qB", NAME, f"{commit}^")
    fixtures.shell(root, "isdlc init")
    config = root / ".isdlc/config.toml"
    command = command or tomllib.loads(config.read_text())["tests"]["command"]
    config.write_text(f"[tests]\ncommand = {json.dumps(command)}\n[checks]\nlint = ''\ntypes = ''\n")
    fixtures.shell(root, "git add -A && git commit -qnm 'Set up isdlc'")
    return command


def reset(root, branch):
    subprocess.run(["isdlc", "--json", "cancel"], cwd=root, capture_output=True)
    fixtures.shell(root, f"git checkout -qf {branch} && git clean -qfd")
    for folder in (".isdlc", ".git/isdlc"):
        shutil.rmtree(root / folder, ignore_errors=True)
    for ref in git(root, "for-each-ref", "--format=%(refname)", "refs/isdlc", f"refs/heads/**/*{NAME}").split():
        git(root, "update-ref", "-d", ref)


def strategy(root, commit, tests):
    """Names the tests that the commit adds, or else those it adds cases to. A file that loses lines is declared."""
    diff = git(root, "show", "--format=", commit, "--", *tests)
    found = re.findall(rf"(?m)^\+\s*{TEST_NAME}", diff) or re.findall(rf"(?m)^@@.*@@ {TEST_NAME}", diff)
    names = dict.fromkeys("".join(groups) for groups in found)
    changed = re.findall(r"(?m)^\d+\t[1-9]\d*\t(.+)", git(root, "show", "--format=", "--numstat", commit, "--", *tests))
    text = ""
    for heading, rows in (("# Tests", names), ("## Changed expectations", changed)):
        if rows:
            text += f"{heading}\n\n| Criterion | Test |\n|---|---|\n" + "".join(f"| AC-1 | `{row}` |\n" for row in rows)
    return text


def replay(root, commit, think):
    """Returns the seconds that isdlc took, by column."""
    waited, folder = Counter(), root / "docs/requirements" / NAME

    def isdlc(column, *words, refusals=()):
        started = time.perf_counter()
        done = subprocess.run(["isdlc", "--json", *words], cwd=root, capture_output=True, text=True)
        waited[column] += time.perf_counter() - started
        answer = json.loads(done.stdout)
        codes = {blocker["code"] for blocker in answer.get("blockers", ())}
        assert done.returncode == 0 or (codes and codes <= set(refusals)), (root, column, answer)
        return answer

    files = git(root, "show", "--format=", "--name-only", "--no-renames", commit).splitlines()
    tests = [path for path in files if TEST_FILE.search(path)]
    sources = [root / path for path in files if path not in tests and re.search(r"\.(py|go|[cm]?[jt]sx?)$", path)]
    plan = "".join(f"| `{path}` | {'modify' if (root / path).exists() else 'new'} | Replayed |\n" for path in files)
    impact = f"## Files\n\n| File | Change | Why |\n|---|---|---|\n{plan}\n## Risks\n\nThe old tests must pass.\n"

    isdlc("The rest", "add", NAME)
    answer = isdlc("`build`", "build", NAME, "--yes", "--agent", "none")
    time.sleep(think)
    for name, text in (DOCUMENTS | {"impact-analysis.md": impact}).items():
        fixtures.write(folder / name, text)
    while not answer["phase"].startswith("05"):
        answer = isdlc("The rest", "advance")

    git(root, "restore", "--source", commit, "--", *tests)
    fixtures.write(folder / "test-strategy.md", strategy(root, commit, tests))
    isdlc("Red", "advance")

    source = next(path for path in sources if path.exists())
    source.write_text(source.read_text() + ("# A first try.\n" if source.suffix == ".py" else "// A first try.\n"))
    assert isdlc("Failed try", "advance", refusals=["test-failing"])["blockers"], "The tests pass without the change."
    git(root, "restore", "--source", commit, "--", *files)
    answer = isdlc("Passing try", "advance", refusals=["fault-missed"])
    if answer["blockers"]:
        answer = isdlc("Passing try", "advance")

    hints = re.findall(r"(?m)^- (H\d+) ", answer["brief"])
    answers = "".join(f"- {hint}: The project's maintainers accepted this as it is.\n" for hint in hints)
    fixtures.write(folder / "code-review-report.md", f"# Review\n\nVerdict: approve\n\n{answers}")
    assert isdlc("The rest", "advance")["state"] == "done"
    isdlc("Merge", "merge", NAME)
    return waited


def row(think, clone, commit, command=""):
    root = Path(clone).resolve()
    assert not git(root, "status", "--porcelain"), f"{root} has uncommitted work, which a run would destroy."
    commit = git(root, "rev-parse", "--short", commit)
    branch = git(root, "branch", "--show-current") or git(root, "rev-parse", "HEAD")
    try:
        command = set_up(root, commit, command)
        plain_command = re.sub(r" \S*\{\w+\}", "", command.replace("{gotest}", "-count=1"))
        measure(plain_command, root, runs=1)  # to warm the caches
        plain = measure(plain_command, root, runs=1).seconds
        waited = replay(root, commit, plain if think is None else think)
    finally:
        reset(root, branch)
    runner = re.search(r"pytest|go test|vitest|jest|$", command)[0] or command
    times = " | ".join(f"{waited[column]:.1f}" for column in COLUMNS)
    return f"| {root.name} {commit} | {runner} | {plain:.1f} | {times} | {waited.total() / plain:.2f} |"


parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("builds", nargs="+", metavar="CLONE:COMMIT[:TEST_COMMAND]")
parser.add_argument("--think", type=float, metavar="SECONDS", help="a pause after the first brief; by default one run")
options = parser.parse_args()
with tempfile.TemporaryDirectory() as home:
    fixtures.clean_environment(home)
    fixtures.write(Path(home, ".npmrc"), "update-notifier=false\n")
    print(f"| Repository | Runner | Plain run s | {' s | '.join(COLUMNS)} s | Ratio |\n{'|---' * 10}|")
    for build in options.builds:
        print(row(options.think, *build.split(":", 2)), flush=True)
