"""Every command, through the terminal, the hook and MCP, on backlogs of each size and on a large repository.

python benchmarks/every_command.py LARGE_SOURCE_DIR [SIZE|large ...]

Each round takes a new item from `add` to `merge`. The suite is a shell loop, so the times are the engine's own.
"""

import contextlib
import os
import shlex
import statistics
import sys
import tempfile
import time
from pathlib import Path

import fixtures
import fronts
from support import many
from support.tracker_servers import TOKEN, GitHub

ROUNDS = 3
SETTINGS = sys.argv[2:] or ["10", "1000", "10000", "large"]
SKILL = "---\nname: house\ndescription: House style\n---\nKeep it short.\n"


def tour(root, run, item, ticket):
    """`run(label, line, expected)`. A step with no label only prepares the next."""

    def work(phase):
        with contextlib.chdir(root):
            many.work(phase, item, f"docs/requirements/{item}")

    run("add", f"add {item}", "Added")
    run("edit", f"edit {item} --priority high", "Saved")
    run("list", "list", item)
    run("list --ready", "list --ready", item)
    run("list WORD", f"list {item}", item)
    run("show", f"show {item}", item)
    run("close", f"close {item}", "Closed")
    run("archive", "archive", "Moved")
    run("reopen", f"reopen {item}", "Reopened")
    run("add #N", f"add '#{ticket}'", "Added")
    run("show #N", f"show '#{ticket}'", f"GH-{ticket}")
    run("import", "import github", "there already")
    run("sync", f"sync '#{ticket}'", "Checked 1")
    run("scan", "scan 'reset the password of a user'", "Next")
    run("analyze", f"analyze {item} --yes", "Phase 01")
    work("01")
    run("analyze --continue", f"analyze {item} --continue --yes", "Phase 02")
    work("02")
    run("", f"analyze {item} --continue --yes", "Phase 03")
    run("build", f"build {item} --light --yes", "Building")
    run("status", "status", "05-test-strategy")
    run("next", "next", "Building")
    work("05")
    run("advance, red", "advance", "passed")
    run("gate-check", "gate-check", "would not pass")
    run("advance, refused again", "advance", "did not pass")
    run("", "advance", "did not pass")
    run("", "advance", "waiting for a person")
    run("approve", "approve --reason On", "Approved")
    run("redo", "redo", "Back at")
    run("cancel", "cancel", "Cancelled")
    run("build, resumed", f"build {item} --light --yes", "Building")
    work("06")
    (root / "tests/base.sh").rename(root / ".git/base.sh")
    run("", "advance", "no longer runs")
    run("waive", "waive --reason Retired", "Waived")
    (root / ".git/base.sh").rename(root / "tests/base.sh")
    run("advance, green", "advance", "passed")
    run("rollback", "rollback 06", "Back at")
    run("", "gate-check", "would pass")
    run("advance after gate-check", "advance", "passed")
    work("08")
    run("advance, finish", "advance", "is done")
    run("report", f"report {item}", "Criteria")
    run("verify", f"verify {item} --base trunk", "holds")
    run("claim", f"claim {item}", "Claimed")
    run("pr", f"pr {item}", "/pull/")
    run("merge", f"merge {item}", "Merged")
    run("test run", "test run", "passed")
    for line in (f"fix 'A crash in {item}'", f"upgrade left-pad@{ticket}"):
        run(line.split()[0], f"{line} --yes --current-branch", "Building")
        run("", "cancel", "Cancelled")
    run("doctor", "doctor", "Next")
    run("discover", "discover", "Languages")
    run("skill", "skill add .git/skill.md --overwrite", "house")
    run("project", "project list", "No projects")
    run("plugin", "plugin ../plugin", "Wrote")
    run("completion", "completion bash", "complete")
    run("uninstall", "uninstall", "Removed")
    run("init", "init", "Wrote")
    run("update", "update", "Kept")
    run("board --export", "board --export ../site", "Wrote")
    fixtures.shell(root, "git add -A && git commit -qm round")


def project(root, setting, github):
    fixtures.ready_to_build(root, setting, sys.argv[1], f"[github]\nurl = '{github.url}'\nrepo = 'acme/app'\n")
    fixtures.write(root / ".git/skill.md", SKILL)
    fixtures.shell(root, "git clone -q --bare . ../origin && git remote add origin ../origin")
    os.sync()


def timed(setting):
    """Milliseconds, by label and interface."""
    times = {}

    def run(label, line, expected):
        started = time.perf_counter()
        if (said := send(shlex.split(line))) is None:
            said = at_terminal(shlex.split(line))
        elif label:
            times.setdefault(label, {}).setdefault(front, []).append((time.perf_counter() - started) * 1000)
        assert expected in said, (front.__name__, line, said[-1000:])

    with tempfile.TemporaryDirectory() as folder:
        fixtures.clean_environment(folder)
        os.environ["GH_ENTERPRISE_TOKEN"] = TOKEN
        root, github = Path(folder, "project"), GitHub()
        github.PAGE = 100
        project(root, setting, github)
        with fronts.terminal(root) as at_terminal:
            for front in (fronts.terminal, fronts.hook, fronts.mcp):
                with front(root) as send:
                    for _ in range(ROUNDS):
                        github.issue(ticket := len(github.issues) + 1, f"Ticket {ticket}")
                        tour(root, run, f"thing{ticket}", ticket)
        github.stop()
    return {label: " / ".join(f"{statistics.median(runs):.0f}" for runs in by.values()) for label, by in times.items()}


results = [timed(setting) for setting in SETTINGS]
heads = [fixtures.heading(setting) for setting in SETTINGS]
print(f"| ms: terminal / hook / MCP | {' | '.join(heads)} |\n{'|---' * (len(heads) + 1)}|")
for label in results[0]:
    print(f"| {label} | {' | '.join(result[label] for result in results)} |")
