"""A gate that is run again sees whatever has changed since."""

import subprocess
import sys

from support.sample import CODE, DIR, HALF_DONE, SLUG, configure, do, start


def imports_of(repo, *args):
    command = [sys.executable, "-X", "importtime", "-m", "isdlc", *args]
    log = subprocess.run(command, cwd=repo.root, capture_output=True, text=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_a_brief_is_printed_again_without_any_parser(at):
    repo = at("01")
    assert "Phase 01" in repo.json("next")["brief"]
    assert not imports_of(repo, "next") & {"markdown_it", "yaml", "subprocess"}


def test_a_run_that_broke_is_not_remembered(repo, tmp_path):
    switch = tmp_path / "broken"
    configure(repo, f'test ! -e "{switch}" && python -m pytest -q --junitxml={{junit}}')
    start(repo, "06")
    do(repo, "06")
    switch.touch()
    assert "run-broken" in repo.refused()
    switch.unlink()
    assert repo.json("advance")["phase"] == "08-code-review"


def test_a_verdict_on_code_that_was_edited_during_the_gate_is_not_remembered(repo, tmp_path):
    edit = tmp_path / "edit.py"
    configure(repo, f'test -e "{edit}" && mv "{edit}" {CODE}; python -m pytest -q --junitxml={{junit}}')
    start(repo, "06")
    do(repo, "06")
    repo.commit()
    edit.write_text(HALF_DONE)
    assert "test-failing" in repo.refused()
    repo.git("checkout", CODE)
    assert repo.json("advance")["phase"] == "08-code-review"


def test_a_file_that_git_ignores_can_mend_a_gate(at):
    repo = at("02")
    repo.append(".git/info/exclude", "\nlocal.py\n")
    repo.write(f"{DIR}/impact-analysis.md", "| File | Change |\n|---|---|\n| `local.py` | modify |\n")
    assert "file-unknown" in repo.refused()
    repo.write("local.py", "")
    assert repo.json("advance")["item"] == SLUG


def test_a_refusal_says_that_edited_settings_do_not_count(at):
    repo = at("06")
    assert repo.json("advance", code=3)["notes"] == []
    configure(repo, "true")
    assert "isdlc cancel" in repo.json("advance", code=3)["notes"][0]
