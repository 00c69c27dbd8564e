"""`verify`, in a fresh clone."""

import json
import shutil
import subprocess

import pytest
from support.repo import Repo
from support.sample import CODE, CONFIG, DIR, HALF_DONE, NEW_TESTS, OLD_TESTS, REPEATS, SLUG

EVIDENCE = f"{DIR}/evidence.json"
BASE = ("verify", "--base", "trunk")


@pytest.fixture
def clone(at, tmp_path):
    at("done").git("clone", ".", str(tmp_path / "clone"))
    return Repo(tmp_path / "clone")


def forge(clone):
    """Commit, and make the evidence name the tree as it now is."""
    clone.commit()
    clone.git("rm", "-r", "--cached", "BACKLOG.md", "docs", ".isdlc")
    tree = clone.git("write-tree")
    clone.git("reset")
    clone.write(EVIDENCE, json.dumps(json.loads(clone.read(EVIDENCE)) | {"tree": tree}))
    clone.commit()


def test_honest_evidence_holds_with_no_state(clone):
    assert clone.json(*BASE)["item"] == SLUG
    assert "Give --base" in clone.json("verify", SLUG)["notes"][0]
    assert clone.git("status", "--porcelain") == "" and not clone.exists(".isdlc/state.json")
    assert clone.run("report", SLUG).stdout == clone.read(f"{DIR}/report.md")


def test_any_later_edit_of_the_code_breaks_it(clone):
    clone.append(CODE, "# harmless\n")
    clone.commit()
    assert f"Changed: {CODE}" in clone.refused(*BASE)


@pytest.mark.cheat
@pytest.mark.parametrize(
    ("tamper", "named"),
    [
        (lambda c: c.write(CODE, HALF_DONE), REPEATS),
        (lambda c: (c.write(CODE, HALF_DONE), c.write(CONFIG, "[tests]\ncommand = 'true'\n")), REPEATS),
        (lambda c: c.remove(OLD_TESTS), "test_one_unit is gone"),
        (lambda c: c.edit(NEW_TESTS, '"1h30m"', '"90m"'), "no-red: AC-1"),
        (lambda c: c.edit(EVIDENCE, "5400 seconds", "fast"), "evidence-false"),
        (lambda c: c.edit(f"{DIR}/code-review-report.md", "approve", "reject"), "review-finding"),
    ],
)
def test_forged_evidence_is_recomputed(clone, tamper, named):
    tamper(clone)
    forge(clone)
    refusal = clone.refused(*BASE)
    assert named in refusal and "evidence-stale" not in refusal


@pytest.mark.cheat
def test_done_without_evidence(clone):
    clone.remove(EVIDENCE)
    clone.commit()
    assert "evidence-missing" in clone.refused(*BASE)


def test_two_builds_on_one_branch(at):
    repo = at("done")
    folder = "docs/requirements/days"
    repo.json("build", "Days", "--yes", "--light")
    steps = [
        {f"{folder}/requirements-spec.md": "## US-1: Days\n\n- AC-1: A day is 86400.\n"},
        {f"{folder}/impact-analysis.md": "| File | Change |\n|-|-|\n| days.py | new |\n"},
        {
            f"{folder}/test-strategy.md": "| Criterion | Test |\n|-|-|\n| AC-1 | test_day |\n",
            "tests/test_days.py": "import days\ndef test_day():\n    assert days.DAY == 86400\n",
        },
        {"days.py": "DAY = 86400\n"},
        {f"{folder}/code-review-report.md": "Verdict: approve\n"},
    ]
    for files in steps:
        for name, text in files.items():
            repo.write(name, text)
        repo.json("advance")
    assert f"{SLUG}, days holds" in repo.json("verify", "--base", "trunk")["summary"]


def test_nothing_to_verify_is_not_a_pass(repo):
    assert repo.error("verify", "--base", "trunk")["code"] == "ERR-VERIFY-001"
    assert repo.error("verify", "--base", "nowhere")["code"] == "ERR-VERIFY-002"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed; .ci/run installs it")
def test_the_shipped_workflows_pass_actionlint(repo):
    assert ".github/workflows/isdlc-verify.yml" in repo.json("init", "--ci")["written"]
    done = subprocess.run(["actionlint"], cwd=repo.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
