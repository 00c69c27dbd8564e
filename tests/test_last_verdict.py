"""A repeated gate answers from its last verdict, and only while nothing that it reads has changed."""

import os
import subprocess
import sys

import pytest
from support.sample import CODE, DIR, HALF_DONE, NEW_TESTS, SLUG, SUMS, configure, do, start

VERDICT = ".isdlc/cache/verdict.json"


def imports_of(repo, *args):
    command = [sys.executable, "-X", "importtime", "-m", "isdlc", *args]
    log = subprocess.run(command, cwd=repo.root, capture_output=True, text=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_a_repeated_refusal_loads_no_gate_and_still_counts(at):
    repo = at("06")
    assert "test-failing" in repo.refused()
    imported = imports_of(repo, "advance")
    assert "isdlc.workflow.state" in imported and not imported & {"markdown_it", "yaml", "pathspec", "tempfile"}
    assert "3 times" in repo.json("advance", code=4)["summary"]


def test_a_brief_is_printed_again_without_any_parser(at):
    repo = at("01")
    assert "Phase 01" in repo.json("next")["brief"]
    assert not imports_of(repo, "next") & {"markdown_it", "yaml", "subprocess"}


def test_a_pass_is_judged_anew(at):
    repo = at("06")
    repo.refused("gate-check")
    inputs, _, _ = repo.read(VERDICT).partition('{"blockers":[{')
    repo.write(VERDICT, inputs + '{"blockers":[],"failed":"06-implementation","attention":[]}]')
    assert repo.json("gate-check")["state"] == "working"  # so the forgery is well formed
    assert "test-failing" in repo.refused()


def edit_keeping_the_time(repo):
    before = (repo.root / NEW_TESTS).stat()
    repo.edit(NEW_TESTS, "test_parts_are_summed", "test_parts_are_summid")
    os.utime(repo.root / NEW_TESTS, ns=(before.st_atime_ns, before.st_mtime_ns))


def commit_an_edit(repo):
    repo.write(CODE, HALF_DONE)
    repo.commit()


CHANGES = {
    "an edit": lambda repo: repo.write(CODE, HALF_DONE),
    "an edit with the same size and time": edit_keeping_the_time,
    "a new file": lambda repo: repo.write("tests/test_new é.py", "def test_new():\n    assert False\n"),
    "a deleted file": lambda repo: repo.remove(NEW_TESTS),
    "a newly ignored file": lambda repo: repo.append(".git/info/exclude", f"\n{NEW_TESTS}\n"),
    "a commit": commit_an_edit,
    "an artifact": lambda repo: repo.edit(f"{DIR}/test-strategy.md", SUMS, "test_elsewhere"),
    "a brief": lambda repo: repo.write(".isdlc/briefs/elaborate.md", "<a new blank>"),
    "a branch": lambda repo: repo.git("switch", "--create", "other"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_is_seen(at, change):
    repo = at("06")
    repo.append(f"{DIR}/requirements-spec.md", "\n<a new blank>\n")
    if change == "a commit":
        repo.commit()
    before = repo.run("gate-check", "--json").stdout
    assert repo.exists(VERDICT)
    CHANGES[change](repo)
    after = repo.run("gate-check", "--json").stdout
    (repo.root / VERDICT).unlink(missing_ok=True)
    assert before != after == repo.run("gate-check", "--json").stdout


def test_a_link_that_points_elsewhere_is_a_change(at):
    repo = at("05")
    link = repo.root / "tests/data"
    link.symlink_to("nowhere")
    repo.refused("gate-check")
    before = repo.read(VERDICT)
    link.unlink()
    link.symlink_to("elsewhere")
    repo.refused("gate-check")
    assert repo.read(VERDICT) != before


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
