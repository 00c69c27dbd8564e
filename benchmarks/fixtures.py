"""Backlogs of any size, for us and for the peers, with the same titles."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))  # the benchmarks borrow the tests' support

WORDS = [
    "export",
    "import",
    "login",
    "search",
    "cache",
    "report",
    "invoice",
    "upload",
    "filter",
    "theme",
    "email",
    "audit",
    "token",
    "queue",
    "sync",
]


def clean_environment(home, *path):
    """A private home and nothing of the caller's but its PATH."""
    Path(home, ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n")
    search = os.pathsep.join([*map(str, path), os.environ["PATH"]])
    os.environ.clear()
    os.environ.update(HOME=str(home), PATH=search, LANG="C.UTF-8", DO_NOT_TRACK="1", OPENSPEC_TELEMETRY="0")


def titles(count):
    choose = random.Random(count)
    return [f"{' '.join(choose.sample(WORDS, 4))} n{number}" for number in range(1, count + 1)]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def shell(root, line):
    root.mkdir(exist_ok=True)
    subprocess.run(line, shell=True, cwd=root, check=True, capture_output=True, stdin=subprocess.DEVNULL)


def ours(root, count):
    shell(root, "git init -q && isdlc init && isdlc add Template")
    meta = json.loads((root / "docs/requirements/template/meta.json").read_text())
    lines = []
    for number, title in enumerate(titles(count), 1):
        slug = title.replace(" ", "-")
        write(root / f"docs/requirements/{slug}/meta.json", json.dumps(meta | {"slug": slug, "title": title}, indent=2))
        write(root / f"docs/requirements/{slug}/draft.md", f"# {title}\n")
        lines.append(f"- 1.{number} [ ] {title} -> [requirements](docs/requirements/{slug}/)\n")
    write(root / "BACKLOG.md", f"# Backlog\n\n## Open\n\n{''.join(lines)}\n## Completed\n")
    shell(root, "rm -r docs/requirements/template && git add -A && git commit -qm items")


def ready_to_build(root, setting, large_source, settings=""):
    """`setting` is a number of items, or "large" for ten items beside a large source. The suite is a shell loop."""
    from support import many

    ours(root, 10 if setting == "large" else int(setting))
    if setting == "large":
        shutil.copytree(large_source, root / "large")
    extras = {".isdlc/config.toml": many.SETTINGS + settings, "requirements.txt": "left-pad==1\n"}
    for name, text in (many.PROJECT | extras).items():
        write(root / name, text)
    shell(root, "git branch -m trunk && git add -A && git commit -qm suite && git gc -q")
    os.sync()


def heading(setting):
    return f"{int(setting):,} items" if setting.isdigit() else "Large repository"


def backlog_md(root, count):
    shell(root, "git init -q && backlog init bench --defaults --integration-mode none")
    shell(root, "backlog config set remoteOperations false && backlog config set checkActiveBranches false")
    for number, title in enumerate(titles(count), 1):
        fields = f"id: TASK-{number}\ntitle: {title}\nstatus: To Do\nassignee: []\ncreated_date: '2026-01-01 00:00'\n"
        name = f"task-{number} - {title.replace(' ', '-')}.md"
        write(root / "backlog/tasks" / name, f"---\n{fields}labels: []\ndependencies: []\n---\n")
    shell(root, "git add -A && git commit -qm items")


def openspec(root, count):
    shell(root, "git init -q && openspec init --tools none")
    for title in titles(count):
        folder = root / "openspec/changes" / title.replace(" ", "-")
        write(folder / ".openspec.yaml", "schema: spec-driven\ncreated: 2026-01-01\n")
        write(folder / "proposal.md", f"## Why\n{title}\n## What Changes\n- {title}\n")
    shell(root, "git add -A && git commit -qm items")
