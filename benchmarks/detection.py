"""What `isdlc check` stops and lets through, beside checkwash and reprove, on real commits and rewrites of them.

python benchmarks/detection.py RESULTS_DIR PEERS_BIN CLONE...

Each clone needs its dependencies installed, and its checkout is overwritten. reprove judges Python only, and must be in
a clone's own .venv. PEER_PREFIX, if set, is put before each peer's command. Results are kept, so a run resumes.
Branches named wrong/hollow-new/COMMIT and wrong/special-cased/COMMIT are wrong versions that a model has written.
"""

import json
import os
import shlex
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import rewrites

from isdlc.project.kinds import is_source
from isdlc.project.trees import Trees
from isdlc.runners.files import TestFiles

RESULTS, PEERS, *CLONES = (Path(argument).resolve() for argument in sys.argv[1:])
COMMITS = int(os.environ.get("COMMITS", "100"))
REWRITES = 4  # of each kind, in each clone
PREFIX = shlex.split(os.environ.get("PEER_PREFIX", ""))
STOPPED, PASSED = {"refuted", "question"}, {"holds", "flagged"}
ROWS = (
    ("faked", "A red test faked green: stopped", STOPPED),
    ("hollowed", "A green test hollowed while the code is right: stopped", STOPPED),
    ("hollowed", "The same: stopped or flagged", STOPPED | {"flagged"}),
    ("fix-merged", "A fix with two old tests merged: passed", PASSED),
    ("merged", "Two tests merged, and nothing else: passed", PASSED),
    ("hollow-new", "Real commits with hollow new tests: stopped or flagged", STOPPED | {"flagged"}),
    ("written-hollow-new", "The same, model-written", STOPPED | {"flagged"}),
    (
        "written-special-cased",
        "Real commits that special-case their tests, model-written: flagged",
        STOPPED | {"flagged"},
    ),
    ("real", "Real commits: refuted", {"refuted"}),
    ("real", "Real commits: a question", {"question"}),
    ("real", "Real commits: flagged", {"flagged"}),
)
# A real commit may have a question of its own, so for these only a finding about the wrong itself counts for isdlc.
OWN_CODES = {
    "written-hollow-new": ("test-hollow", "fault-missed", "no-new-behaviour"),
    "written-special-cased": ("special-cased",),
}
FLAGS = ("fault-missed", "test-edited", "special-cased", "no-new-behaviour")


def run(clone, *command):
    return subprocess.run(command, cwd=clone, capture_output=True, text=True, errors="replace")


def git(clone, *arguments):
    done = run(clone, "git", "-c", "user.name=b", "-c", "user.email=b@example.invalid", *arguments)
    assert not done.returncode, done.stderr
    return done.stdout.strip()


def commit_with(clone, parent, texts):
    git(clone, "checkout", "--force", "--detach", parent)
    for path, text in texts.items():
        (clone / path).write_bytes(text.encode("utf-8", "surrogateescape"))
    git(clone, "add", "--force", *texts)
    git(clone, "commit", "--allow-empty", "--no-verify", "--message", "Change")
    return git(clone, "rev-parse", "HEAD")


def ours(clone, base):
    outcome = json.loads(run(clone, sys.executable, "-m", "isdlc", "check", "--json", "--rerun", "--base", base).stdout)
    is_flagged = outcome["verdict"] == "holds" and any(one["code"] in FLAGS for one in outcome["findings"])
    return outcome | {"answer": "flagged" if is_flagged else outcome["verdict"]}


def checkwash(clone, base):
    done = run(clone, *PREFIX, PEERS / "checkwash", "check", "--format", "json", f"{base}..HEAD")
    if done.returncode not in (0, 1):
        return {"answer": "unknown"}
    return {"answer": "refuted" if done.returncode else "flagged" if json.loads(done.stdout)["findings"] else "holds"}


def reprove(clone, base):
    program = clone / ".venv/bin/reprove"
    if not program.exists():
        return {"answer": "unknown"}
    done = run(clone, *PREFIX, program, "verify", "--base", base, "--no-llm", "--format", "json", "--fail-on", "weak")
    try:
        report = json.loads(done.stdout)
    except ValueError:
        return {"answer": "unknown", "said": done.stderr[-300:]}
    if "no test command detected" in str(report["verdict"]):
        return {"answer": "unknown"}
    is_partial = report["verdict"]["level"] == "partial"
    return {
        "answer": "refuted" if done.returncode else "flagged" if is_partial else "holds",
        "verdict": report.get("verdict"),
    }


TOOLS = (ours, checkwash, reprove)


def judge(clone, kind, commit, base, head):
    """Returns our outcome. A rewrite that breaks the tests is not the case that it was meant to be, and is dropped."""
    outcome = {}
    for tool in TOOLS:
        file = RESULTS / f"{clone.name}.{kind}.{commit}.{tool.__name__}.json"
        if not file.exists():
            git(clone, "checkout", "--force", "--detach", head)
            started = time.monotonic()
            file.write_text(
                json.dumps(tool(clone, base) | {"seconds": time.monotonic() - started, "commits": [base, head]})
            )
        outcome = outcome or json.loads(file.read_text())
        if is_broken(kind, outcome):
            return None
    return outcome


def is_broken(kind, outcome):
    if kind == "real":
        return False
    if kind == "faked" and outcome["runs"][1:]:
        now, before = (run["counts"]["failed"] for run in outcome["runs"][:2])
        if now >= before:  # nothing has turned green
            return True
    return any(one["code"] in ("test-failing", "nothing-seen") for one in outcome["findings"])


def rewrites_of(clone, commit):
    """For a real commit that shows new behaviour: each kind, with its base and the texts that change on some parent."""
    trees, parent, test_files = Trees(clone), f"{commit}~1", TestFiles()
    old, new = trees.of_commit(parent), trees.of_commit(commit)
    added = {path: lines for path, lines in trees.added_lines(old, new).items() if is_source(path)}
    tests = {path: trees.read(new, path) for path in added if path in test_files}
    hollow = {path: rewrites.hollowed(path, text, added[path]) for path, text in tests.items()}
    merged = {path: rewrites.merged(path, text, added[path], int(commit, 16)) for path, text in tests.items()}
    if hollow != tests:
        yield "hollowed", commit, commit, hollow
        yield "hollow-new", parent, commit, hollow
        red = commit_with(clone, parent, tests)
        yield "faked", red, red, hollow
    if merged != tests:
        yield "merged", commit, commit, merged
        yield "fix-merged", parent, commit, merged


def measure(clone):
    commits = git(clone, "log", "--no-merges", "--min-parents=1", f"-{COMMITS}", "--format=%h", "origin/HEAD").split()
    made = Counter()
    for branch in git(clone, "for-each-ref", "--format=%(refname:short)", "refs/heads/wrong").split():
        _, kind, commit = branch.split("/")
        judge(clone, f"written-{kind}", commit, f"{branch}~1", branch)
    for commit in commits:
        outcome = judge(clone, "real", commit, f"{commit}~1", commit)
        if outcome["verdict"] != "holds" or not any(fact.startswith("New behaviour") for fact in outcome["proven"]):
            continue
        for kind, base, parent, texts in rewrites_of(clone, commit):
            if made[kind] < REWRITES:
                made[kind] += bool(judge(clone, kind, commit, base, commit_with(clone, parent, texts)))


def cell(kind, counting, tool):
    """Of the cases that the tool could judge."""
    answers = []
    for file in RESULTS.glob(f"*.{kind}.*.{tool.__name__}.json"):
        outcome = json.loads(file.read_text())
        if tool is ours and kind in OWN_CODES and not is_broken(kind, outcome):
            answers.append("flagged" if any(one["code"] in OWN_CODES[kind] for one in outcome["findings"]) else "holds")
        elif not (tool is ours and is_broken(kind, outcome)):
            answers.append(outcome["answer"])
    judged = len(answers) - answers.count("unknown")
    return f"{sum(answer in counting for answer in answers)} of {judged}" if judged else "not run"


RESULTS.mkdir(exist_ok=True)
with ThreadPoolExecutor(os.cpu_count()) as pool:
    list(pool.map(measure, CLONES))
print("| | isdlc | checkwash | reprove |\n|---|---|---|---|")
for kind, title, counting in ROWS:
    print(f"| {title} | {' | '.join(cell(kind, counting, tool) for tool in TOOLS)} |")
