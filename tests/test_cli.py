"""What holds for every command."""

import json
import subprocess
import sys

import pytest
from support.sample import CONFIG, DEMO, SLUG

from isdlc.cli.parser import COMMANDS


@pytest.mark.parametrize("args", [("frobnicate",), ("add",), ("list", "--nope"), ("build", "x", "--max-cost", "-1")])
def test_a_usage_error_exits_2_with_one_document(folder, args):
    assert set(folder.error(*args, code=2)) == {"code", "message", "fix"}
    assert folder.run(*args).stdout == ""


def test_json_may_come_first_and_text_may_look_like_a_flag(folder):
    assert json.loads(folder.run("--json", "list").stdout)["items"] == []
    assert folder.run("add", "--", "--json").stdout.startswith("Added 1.1 json")


def test_help_names_every_command(folder):
    assert set(COMMANDS) <= set(folder.run("--help").stdout.split())


def test_every_answer_ends_with_the_next_thing_to_do(repo):
    commands = [("init",), ("add", "Days"), ("list",), ("show", SLUG), ("status",), ("analyze", SLUG), ("build", SLUG)]
    commands += [("next",), ("gate-check",), ("advance",), ("status",), ("show", "nothing"), ("cancel",)]
    for args in commands:
        done = repo.run(*args)
        assert (done.stdout + done.stderr).splitlines()[-1].startswith("Next: "), args


def test_a_file_fault_is_a_message(folder):
    (folder.root / "BACKLOG.md").mkdir()
    assert "BACKLOG.md" in folder.error("add", "New")["message"]


def test_listing_imports_nothing_heavy(folder):
    folder.json("add", "One")
    command = [sys.executable, "-X", "importtime", "-m", "isdlc", "list"]
    log = subprocess.run(command, cwd=folder.root, capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "isdlc.backlog.catalog" in imported
    assert not imported & {"msgspec", "markdown_it", "yaml", "rich", "subprocess", "anyascii", "inspect"}


def test_init_writes_what_it_finds_and_keeps_edits(folder):
    for name, text in DEMO["project"].items():
        folder.write(name, text)
    folder.append("pyproject.toml", "[tool.ruff]\n")
    folder.git("init")
    assert "{junit}" in folder.json("init")["test_command"]
    assert "ruff check" in folder.read(CONFIG)
    assert "written in Python. Tests live in `tests/`" in folder.read("docs/isdlc/constitution.md")
    assert folder.git("check-ignore", ".isdlc/state.json", ".isdlc/cache/x").count("\n") == 1
    folder.append("docs/isdlc/constitution.md", "\n## Mine\n\nNo tabs.\n")
    assert folder.json("init")["written"] == []
    assert "No tabs." in folder.read("docs/isdlc/constitution.md")


def test_init_prefers_the_projects_own_environment_and_says_what_it_lacks(folder):
    folder.write("test_app.py", "def test_it(): ...")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder.root / ".venv"], check=True)
    setup = folder.json("init")
    assert setup["test_command"].startswith(".venv") and "pytest is not installed" in setup["notes"][0]
