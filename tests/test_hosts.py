"""init, update, uninstall, doctor and the plugin."""

import json
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.repo import Repo
from support.sample import DEMO, advance_to
from support.scripted_api import BINARY

from isdlc.project import managed

SETTINGS, SKILL = ".claude/settings.local.json", ".claude/skills/isdlc/SKILL.md"
THEIRS = '{\n\t"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]},\n\t"permissions": {}\n}'


def files(repo):
    paths = (path for path in repo.root.rglob("*") if path.is_file() and "isdlc/c" not in path.as_posix())
    return {path.relative_to(repo.root).as_posix(): path.read_bytes() for path in paths}


def test_init_twice_doubles_nothing_and_uninstall_gives_their_files_back(folder):
    folder.write("CLAUDE.md", "\ufeff# Ours\r\n\r\nBe brief.")
    folder.write(SETTINGS, THEIRS)
    folder.write(".claude/agents/mine.md", "mine")
    before = files(folder)
    folder.json("init")
    installed = files(folder)
    assert "say done" in folder.read(SETTINGS) and "Edit(/.isdlc/state.json)" in folder.read(SETTINGS)
    assert folder.json("init")["written"] == [] and files(folder) == installed
    folder.json("uninstall")
    assert {name: data for name, data in files(folder).items() if not name.startswith(".isdlc")} == before


def test_update_refreshes_ours_and_keeps_edits(folder):
    folder.json("init")
    folder.write(SKILL, managed.stamped("An older version.\n"))
    folder.append(".claude/agents/sdlc-reviewer.md", "Be kind.\n")
    folder.edit("CLAUDE.md", "run tests:", "run the checks:")
    assert SKILL in folder.json("doctor", code=1)["problems"][0]["message"]
    updated = folder.json("update")
    assert updated["written"] == [SKILL] and sum("your edits" in note for note in updated["notes"]) == 2
    folder.json("uninstall")
    assert "Be kind." in folder.read(".claude/agents/sdlc-reviewer.md") and "run the checks" in folder.read("CLAUDE.md")


@given(st.text(alphabet="a \n\r#"), st.sampled_from(["", "# "]))
def test_a_block_comes_out_as_it_went_in(text, comment):
    text = text.replace("\r", "\r\n")
    placed = managed.with_block(managed.with_block(text, "old\n", comment), "new\n", comment)
    assert managed.block_in(placed).strip() == "new" and not managed.block_was_edited(placed)
    assert managed.without_block(placed) == text


def test_a_project_with_only_agents_md_keeps_it(folder):
    folder.write("AGENTS.md", "Use tabs.\n")
    folder.json("init")
    assert "\n@AGENTS.md\n" in folder.read("CLAUDE.md")
    folder.json("uninstall")
    assert not folder.exists("CLAUDE.md") and not folder.exists(".claude")


@pytest.mark.parametrize("text", ['{"hooks": {},}', "[]", '{"hooks": {"Stop": 3}}'])
def test_settings_that_do_not_parse_stop_init(folder, text):
    folder.write(SETTINGS, text)
    assert SETTINGS in folder.error("init")["message"]
    assert files(folder) == {SETTINGS: text.encode()}


def test_what_init_added_to_a_tracked_file_does_not_stop_a_build_but_the_users_edit_does(folder):
    for name, text in (DEMO["project"] | {"CLAUDE.md": "Be brief.\n"}).items():
        folder.write(name, text)
    folder.git("init")
    folder.commit()
    folder.json("init")
    folder.append("CLAUDE.md", "Half a thought")
    assert "CLAUDE.md" in folder.error("build", DEMO["request"], "--yes")["message"]
    folder.edit("CLAUDE.md", "Half a thought", "")
    folder.json("build", DEMO["slug"])
    assert advance_to(folder)["notes"] == []
    assert folder.git("show", "HEAD:CLAUDE.md") == "Be brief." and ".claude" not in folder.git("ls-files")


def test_a_fresh_clone_is_told_the_one_command(repo, tmp_path):
    repo.git("clone", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    assert "isdlc init" in clone.read(SKILL)
    assert "isdlc init" in clone.json("doctor", code=1)["problems"][0]["fix"]
    assert clone.json("init")["written"] == [SETTINGS]
    assert clone.json("doctor")["problems"] == [] and clone.git("status", "--porcelain") == ""


def test_doctor_notices_that_git_does_not_work(repo):
    repo.write(".git/HEAD", "damaged")
    assert "git rev-parse failed" in repo.json("doctor", code=1)["problems"][0]["message"]


@pytest.mark.parametrize("gone", ["interpreter", "package"])
def test_doctor_fires_an_event_and_notices_what_is_gone(repo, gone):
    settings = json.loads(repo.read(SETTINGS))
    hook = settings["hooks"]["SessionStart"][0]["hooks"][0]
    hook |= {"command": "/gone/python"} if gone == "interpreter" else {"args": [*hook["args"][:-1], "/gone"]}
    repo.write(SETTINGS, json.dumps(settings))
    if gone == "package":
        assert subprocess.run([hook["command"], *hook["args"]], input=b"{}", capture_output=True).returncode == 1
    assert "hooks are off" in repo.json("doctor", code=1)["problems"][0]["message"]
    assert repo.json("doctor", "--fix")["problems"] == []


def test_the_standing_text_is_small_and_holds_the_nine_intents(repo):
    block = repo.read("CLAUDE.md")
    headers = [
        re.findall(r"(?m)^(?:name|description): (.*)", path.read_text()) for path in repo.root.glob(".claude/**/*.md")
    ]
    assert len(block.encode()) + sum(len(line) for header in headers for line in header) <= 1300
    verbs = [line.split(": ")[1].split()[0] for line in block.splitlines() if line.startswith("- ")]
    assert verbs == ["add", "analyze", "build", "fix", "upgrade", "test", "test", "discover", "skill"]


def test_the_plugin_and_the_project_files_pass_the_real_validator(repo, tmp_path):
    repo.json("plugin", str(tmp_path / "plugin"))
    quiet = {"HOME": str(tmp_path), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    for target in (tmp_path / "plugin", repo.root / ".claude"):
        done = subprocess.run([BINARY, "plugin", "validate", target, "--strict"], env=quiet, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr
