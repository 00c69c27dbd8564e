"""A build that the first release began or finished is taken on by this one."""

import io
import subprocess
import tarfile
from pathlib import Path

import pytest
from support.sample import DIR, OLD_TESTS, SLUG, advance_to, do, new_project, start

RELEASE = "e283187"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    archive = subprocess.run(["git", "archive", RELEASE, "src"], cwd=Path(__file__).parents[1], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this clone does not have {RELEASE}")
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder)
    return str(folder / "src")


@pytest.mark.parametrize("phase", ["03", "06", "08", "done"])
def test_it_finishes_verifies_and_merges(released, tmp_path, monkeypatch, phase):
    with monkeypatch.context() as then:
        then.setenv("PYTHONPATH", released)
        repo = new_project(tmp_path / "app")
        assert "invalid choice" in repo.error("check", code=2)["message"]
        start(repo, phase)
    if phase != "done":
        advance_to(repo)
    assert "| yes | yes |" in repo.read(f"{DIR}/report.md")
    repo.json("verify", "--base", "trunk")
    repo.json("merge", SLUG)


def test_its_waiver_for_a_removed_test_still_counts(released, tmp_path, monkeypatch):
    with monkeypatch.context() as then:
        then.setenv("PYTHONPATH", released)
        repo = new_project(tmp_path / "app")
        start(repo, "06")
        do(repo, "06")
        repo.edit(OLD_TESTS, "def test_one_unit", "def retired")
        assert "test-lost" in repo.refused()
        assert repo.at_terminal("waive", "--reason", "Retired")[0] == 0
    assert repo.json("advance")["phase"] == "08-code-review"
