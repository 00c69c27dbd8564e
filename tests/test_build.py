"""A build from start to finish, with real git and real pytest."""

import json
import shutil
from pathlib import Path

import pytest
from support.repo import Repo
from support.sample import CODE, CONFIG, DEMO, DIR, SLUG, SUMS, advance_to, configure, do, report, start

BRANCH = f"feature/REQ-0001-{SLUG}"
EXAMPLE = Path(__file__).parents[2] / "shared" / "example"


def test_a_sentence_becomes_a_committed_branch(repo):
    trunk = repo.git("rev-parse", "trunk")
    answer = repo.json("build", SLUG, "--agent", "none", "--yes")
    seen, briefs = [], ""
    while answer["state"] != "done":
        assert "Project rules" in answer["brief"] and "The gate" in answer["brief"] and "$" not in answer["brief"]
        assert "isdlc advance" in answer["next"]
        assert repo.json("next")["brief"] == answer["brief"]
        seen.append(answer["phase"][:2])
        briefs += answer["brief"]
        do(repo, answer["phase"])
        answer = repo.json("advance")

    assert seen == ["01", "02", "03", "04", "05", "06", "08"]
    assert len(briefs.encode()) < 15_000
    assert repo.git("branch", "--show-current") == BRANCH
    assert repo.git("rev-parse", "trunk", "HEAD~2").split() == [trunk, trunk]
    assert repo.git("status", "--porcelain") == "" == repo.git("for-each-ref", "refs/isdlc")
    assert "- 1.1 [x] Compound" in repo.git("show", "HEAD:BACKLOG.md")
    evidence = json.loads(repo.read(f"{DIR}/evidence.json"))
    assert evidence["commit"] == repo.git("rev-parse", "HEAD~1")
    assert evidence["criteria"][0]["tests"] == [{"test": SUMS, "red": True, "green": True, "by_exit_code": False}]
    assert [run["counts"]["failed"] for run in evidence["runs"].values()] == [0, 2, 0]
    assert "Not measured: lint, types, coverage" in repo.read(f"{DIR}/report.md")
    assert len(json.loads(repo.read(f"{DIR}/user-stories.json"))["stories"][0]["criteria"]) == 2
    assert repo.json("show", SLUG)["status"] == "done"
    assert repo.json("status")["state"] == "idle"
    assert repo.error("build", SLUG)["code"] == "ERR-ITEM-001"


@pytest.mark.skipif(not EXAMPLE.exists(), reason="the shared example is not beside this checkout")
@pytest.mark.parametrize("analyze_first", [False, True])
def test_the_example_that_fixes_the_formats(tmp_path, analyze_first):
    repo = Repo(tmp_path)

    def lay(phase):
        for file in filter(Path.is_file, (EXAMPLE / phase).rglob("*")):
            repo.write(file.relative_to(EXAMPLE / phase), file.read_bytes())

    lay("project")
    repo.git("init", "-b", "main")
    repo.commit("start")
    repo.json("init")
    if not analyze_first:
        configure(repo)
    repo.commit("Set up isdlc")
    repo.json("add", "Discount codes")
    options = ("discount-codes", "--agent", "none", "--yes")
    answer = repo.json("analyze", *options) if analyze_first else {"state": "done"}
    while answer["state"] != "done":
        lay(answer["phase"])
        answer = repo.json("analyze", *options, "--continue")
    answer = repo.json("build", *options)
    assert answer["phase"] == ("05-test-strategy" if analyze_first else "01-requirements")
    while answer["state"] != "done":
        lay(answer["phase"])
        answer = repo.json("advance")
    assert "shop/discounts.py" in repo.git("ls-tree", "-r", "feature/REQ-0001-discount-codes")


@pytest.mark.parametrize("command", [("build", "--light"), ("feature", "-light")])
def test_light_leaves_out_architecture_and_design(repo, command):
    phases = repo.json(*command, SLUG)["phases"]
    assert [phase[:2] for phase in phases] == ["00", "01", "02", "05", "06", "16", "08"]
    assert advance_to(repo)["state"] == "done"
    assert not repo.exists(f"{DIR}/architecture-overview.md")


def test_build_works_straight_after_init_and_commits_only_its_own_documents(folder):
    for name, text in DEMO["project"].items():
        folder.write(name, text)
    folder.remove(".gitignore")
    folder.git("init")
    folder.commit()
    folder.write("my notes.txt", "private")
    folder.write("docs/requirements/contracts/terms.txt", "private")
    folder.json("init")
    folder.json("build", DEMO["request"], "--yes")
    folder.append("my notes.txt", " and edited meanwhile")
    advance_to(folder)
    committed = folder.git("ls-files").split("\n")
    assert {"BACKLOG.md", f"{DIR}/report.md"} <= set(committed) and CONFIG not in committed
    assert not [name for name in committed if "notes" in name or "terms" in name or "cache" in name or "state" in name]


def test_a_project_in_a_subfolder_of_its_repository(folder):
    inner = Repo(folder.root / "services" / "clock")
    for name, text in DEMO["project"].items():
        inner.write(name, text)
    configure(inner)
    folder.git("init")
    inner.json("init")
    folder.commit()
    inner.json("build", DEMO["request"], "--yes")
    advance_to(inner, "06")
    inner.append("tests/test_durations.py", "\nFORCES_A_REPLAY = 1\n")
    assert "Changed outside the plan: tests/test_durations.py" in report(inner)
    assert folder.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "text", [None, "", "# [PROJECT_NAME] constitution\n\n## Rules\n\nBe good.\n", "# Only a title\n"]
)
def test_a_missing_or_template_constitution_is_refused(repo, text):
    repo.remove("docs/isdlc/constitution.md") if text is None else repo.write("docs/isdlc/constitution.md", text)
    assert repo.error("build", SLUG)["code"] == "ERR-BUILD-003"
    assert not repo.exists(".isdlc/state.json")


def test_a_second_workflow_is_refused_and_the_same_one_resumes(at):
    repo = at("05")
    repo.json("add", "Days")
    assert repo.error("build", "days")["code"] == "ERR-BUILD-002"
    assert repo.json("build", "1.1")["phase"] == "05-test-strategy"


def test_unknown_items(repo):
    assert repo.error("build", "9.9", "--yes")["code"] == "ERR-BUILD-001"
    error = repo.error("build", "Support whole days")
    assert error["code"] == "ERR-BUILD-006" and "--add" in error["fix"]
    assert repo.json("build", "Support whole days", "--add")["item"] == "support-whole-days"


def test_other_modified_files_stop_a_build_by_name(repo):
    repo.append(CODE, "# half an idea\n")
    assert CODE in repo.error("build", SLUG)["message"]
    assert repo.git("branch", "--show-current") == "trunk"


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (lambda repo: shutil.rmtree(repo.root / ".git"), "not a git repository"),
        (lambda repo: repo.git("switch", "--orphan", "empty") or repo.json("init"), "no "),
        (lambda repo: repo.git("switch", "--detach"), "detached"),
        (lambda repo: repo.git("config", "user.name", ""), "who you are"),
        (lambda repo: configure(repo, "no-such-runner {junit}"), "wrote no report"),
        (lambda repo: repo.write(CONFIG, "[tests]\ncomand = 'x'\n"), "comand"),
    ],
)
def test_what_stops_a_build_is_named(repo, prepare, cause):
    prepare(repo)
    assert cause in repo.error("build", SLUG)["message"]
    assert not repo.exists(".isdlc/state.json")


def test_a_suite_that_mostly_does_not_load_is_no_baseline(repo):
    for name in "abc":
        repo.write(f"tests/test_{name}.py", "import not_installed\n")
    repo.commit()
    assert "Most test files do not load" in repo.error("build", SLUG)["message"]


def test_idle_commands(repo):
    assert repo.json("status")["state"] == repo.json("next")["state"] == "idle"
    assert {repo.error(verb)["code"] for verb in ("advance", "gate-check", "cancel")} == {"ERR-BUILD-007"}


def test_gate_check_does_not_move_and_an_unchanged_tree_is_not_run_twice(repo, tmp_path):
    configure(repo, f"echo run >> {tmp_path}/runs; python -m pytest -q --junitxml={{junit}}", "faults = 0\n")
    start(repo, "05")
    repo.append("tests/test_durations.py", "\nimport re\ndef test_added_to_an_old_file():\n    assert re\n")
    advance_to(repo, "06")
    state = repo.read(".isdlc/state.json")
    assert SUMS in repo.refused("gate-check")
    do(repo, "06")
    assert repo.json("gate-check")["phase"] == "06-implementation"
    assert repo.read(".isdlc/state.json") == state
    advance_to(repo)
    assert (tmp_path / "runs").read_text().count("run") == 4  # baseline, red, the new tests, all tests


def test_rerun_sees_a_mended_environment(repo, tmp_path):
    repo.write(
        "tests/test_service.py", f"import os\ndef test_up():\n    assert not os.path.exists('{tmp_path}/down')\n"
    )
    repo.commit()
    start(repo, "06")
    do(repo, "06")
    (tmp_path / "down").touch()
    assert "--rerun" in repo.refused()
    (tmp_path / "down").unlink()
    assert repo.json("advance", "--rerun")["phase"] == "08-code-review"


def test_cancel_keeps_the_work_and_the_item_can_be_built_again(at):
    repo = at("06")
    do(repo, "06")
    before = repo.read(CODE), repo.git("rev-parse", "HEAD")
    assert repo.json("cancel")["state"] == "idle"
    assert (repo.read(CODE), repo.git("rev-parse", "HEAD")) == before
    assert repo.json("show", SLUG)["status"] == "analyzed"
    assert repo.json("build", SLUG)["phase"] == "06-implementation"
    assert "cancelled and taken up again" in report(repo)


def test_starting_again_with_the_code_written_sees_red_on_the_old_code(at):
    repo = at("06")
    do(repo, "06")
    repo.json("cancel")
    assert repo.json("build", SLUG, "--from-start")["phase"] == "01-requirements"
    assert "| yes | yes |" in report(repo)


def test_the_next_build_takes_the_next_number_even_without_the_state(at):
    repo = at("done")
    repo.remove(".isdlc/state.json")
    assert repo.json("build", "Whole days", "--yes")["branch"] == "feature/REQ-0002-whole-days"


def test_a_gate_on_the_wrong_branch_is_refused(at):
    repo = at("05")
    repo.git("switch", "trunk")
    assert BRANCH in repo.error("advance")["message"]
    repo.json("build", SLUG)
    assert repo.git("branch", "--show-current") == BRANCH


def hook(repo, script):
    repo.write(".git/hooks/pre-commit", f"#!/bin/sh\n{script}\n")
    (repo.root / ".git/hooks/pre-commit").chmod(0o755)


def test_a_failing_commit_hook_leaves_the_item_unfinished(at):
    repo = at("08")
    do(repo, "08")
    hook(repo, "echo no tabs allowed; exit 1")
    assert "no tabs allowed" in repo.error("advance")["message"]
    assert repo.json("show", SLUG)["status"] == "building"
    repo.remove(".git/hooks/pre-commit")
    assert repo.json("advance")["state"] == "done"


@pytest.mark.parametrize(("edit", "code"), [("s/^import re$/import re  # tidy/", 0), ("s/3600/3601/", 3)])
def test_what_a_commit_hook_rewrites_is_tested(at, edit, code):
    repo = at("08")
    do(repo, "08")
    hook(repo, f"sed '{edit}' {CODE} > t && mv t {CODE} && git add {CODE}")
    repo.json("advance", code=code)
    assert repo.json("show", SLUG)["status"] == ("building" if code else "done")


def test_a_node_state_is_copied_and_its_counters_carry_over(repo):
    node = json.dumps({"state_version": 9, "active_workflow": {"type": "fix"}, "counters": {"next_req_id": 42}})
    repo.write(".isdlc/state.json", node)
    assert "REQ-0042" in repo.json("build", SLUG)["branch"]
    assert [path.read_text() for path in repo.root.glob(".isdlc/state.node-*.json")] == [node]


def test_a_project_file_overrides_the_packaged_brief(repo):
    repo.write(".isdlc/briefs/01-requirements.md", "Our own way: write in $dir.")
    assert f"Our own way: write in {DIR}." in repo.json("build", SLUG)["brief"]
