"""Worktrees, many builds, merging, pull requests and claims."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import many
from support.ci_runner import run_matrix
from support.events import Host
from support.repo import Repo
from support.sample import CODE, CONFIG, DEMO, DIR, SLUG, advance_to, configure, new_project

from isdlc.backlog.lines.merging import merge_backlogs


def ready(repo, *options, code=0, **agent):
    answer = repo.json("build", "--ready", "--light", "--agent", many.agent(**agent), *options, code=code)
    return {item["item"]: item["state"] for item in answer["items"]}


def snapshot(repo):
    return repo.git("status", "--porcelain"), repo.git("for-each-ref"), repo.read("BACKLOG.md")


def test_a_worktree_leaves_the_checkout_alone_and_tests_its_own_code(tmp_path):
    files = {("src/" if name == CODE else "") + name: text for name, text in DEMO["project"].items()}
    repo = new_project(tmp_path / "app", files | {"pyproject.toml": "", ".gitignore": ".venv/\n__pycache__/\n"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo.root / ".venv"], check=True)
    site = next(repo.root.glob(".venv/lib/*/site-packages"))
    (site / "editable.pth").write_text(f"{repo.root}/src\n{os.path.dirname(os.path.dirname(pytest.__file__))}\n")
    configure(repo, ".venv/bin/python -m pytest -q --junitxml={junit}")
    repo.commit("Settings", "--allow-empty")
    repo.append(f"src/{CODE}", "# the user's half-finished edit\n")
    before = snapshot(repo)

    there = Repo(repo.json("build", SLUG, "--worktree", "--light")["worktree"])
    assert "01-requirements" in Host(there).edit(f"src/{CODE}")
    assert repo.json("status")["builds"][0]["worktree"] == str(there.root)
    assert str(there.root) in repo.error("build", SLUG)["message"]
    advance_to(there, "02")
    there.write(f"{DIR}/impact-analysis.md", f"| File |\n|-|\n| src/{CODE} |\n")
    there.json("advance")
    advance_to(there, "06")
    there.write(f"src/{CODE}", DEMO["phases"]["06-implementation"][-1]["files"][CODE])
    there.json("advance")
    advance_to(there)
    assert snapshot(repo)[::2] == before[::2]

    assert f"src/{CODE} would be overwritten" in repo.error("merge", SLUG)["message"]
    repo.git("checkout", f"src/{CODE}")
    repo.json("add", "Added meanwhile")
    repo.json("merge", SLUG)
    assert [item["status"] for item in repo.json("list", "--all")["items"]] == ["done", "raw"]
    assert not there.root.exists() and (repo.root / ".venv/pyvenv.cfg").exists()


def build_here(repo, item):
    assert repo.json("build", item, "--add", "--yes", "--light", "--agent", many.agent())["state"] == "done"


@pytest.mark.parametrize("deleted", [False, True])
def test_builds_in_a_row_all_reach_the_trunk_in_their_order(shop, deleted):
    items = ("one", "two", "three")
    for item in items:
        build_here(shop, item)
    assert "`isdlc merge one` first" in shop.error("merge", "two")["fix"]
    for number, item in enumerate(items, 1):
        assert shop.json("merge", item)["branch"] == "trunk"
        assert [f"{name}.txt" in shop.git("ls-tree", "trunk") for name in items] == [n < number for n in range(3)]
        assert shop.error("merge", item)["code"] == "ERR-MERGE-001"
        if deleted:
            shop.git("branch", "-D", f"feature/REQ-{number:04}-{item}")


def test_a_build_after_a_cancelled_one_merges_into_the_trunk(shop):
    shop.json("build", "one", "--add", "--yes")
    shop.json("cancel")
    build_here(shop, "two")
    assert shop.json("merge", "two")["branch"] == "trunk"


def test_a_worktree_after_a_cancelled_build_merges_into_the_trunk(shop):
    shop.json("build", "one", "--add", "--yes")
    shop.json("cancel")
    shop.json("build", "two", "--add", "--yes", "--light", "--worktree", "--agent", many.agent())
    assert shop.json("merge", "two")["branch"] == "trunk"


def test_finished_work_is_seen_from_the_trunk_and_merges_from_its_worktree(shop):
    shop.write(".gitignore", ".venv/\n")  # which does not match the worktree's link to it
    shop.write(".venv/pyvenv.cfg", "")
    shop.write(CONFIG, many.SETTINGS.replace("sh suite", "test -e .venv/pyvenv.cfg && sh suite"))
    shop.commit()
    built = shop.json("build", "one", "--add", "--yes", "--light", "--worktree", "--agent", many.agent())
    assert "isdlc merge one" in shop.json("status")["next"]
    assert "| yes | yes |" in shop.json("report", "one")["report"]
    assert "git worktree remove" in Repo(built["worktree"]).json("merge", "one")["notes"][0]
    shop.git("worktree", "remove", built["worktree"])
    assert shop.exists(".venv/pyvenv.cfg") and shop.json("status")["notes"] == []


def test_the_set_up_command_runs_once_in_the_worktree(shop):
    shop.append(
        CONFIG,
        "[build]\nsetup = 'echo x >> $ISDLC_MAIN_CHECKOUT/../ran; test -e $ISDLC_MAIN_CHECKOUT/../ok'\n".replace(
            "$ISDLC_MAIN_CHECKOUT", '"$ISDLC_MAIN_CHECKOUT"'
        ),
    )
    assert "build.setup exited 1" in shop.error("build", "One", "--yes", "--worktree")["message"]
    shop.write("../ok", "")
    for _ in range(2):
        shop.json("build", "one", "--worktree")
    assert shop.read("../ran") == "x\nx\n"


def test_ready_items_go_by_priority_and_dependency_and_a_failure_stops_nothing(shop, tmp_path):
    shop.json("add", "Hopeless")
    shop.json("add", "Base", "--priority", "low")
    shop.json("add", "Top", "--depends-on", "base", "--priority", "high")
    shop.json("add", "Urgent", "--priority", "high")
    shop.json("add", "Stranded", "--depends-on", "hopeless")
    outcomes = ready(shop, code=4, log=tmp_path / "log")
    assert list(outcomes.items()) == [
        ("urgent", "done"),
        ("hopeless", "waiting"),
        ("base", "done"),
        ("top", "done"),
        ("stranded", "not started"),
    ]
    assert "merge base" in shop.error("merge", "top")["fix"]
    for item in ("base", "urgent", "top"):
        shop.json("merge", item)
    assert [item["slug"] for item in shop.json("list")["items"]] == ["hopeless", "stranded"]


def test_builds_run_side_by_side_but_never_on_one_file_and_all_merge(shop, tmp_path):
    items = ["shared-a", "shared-b", "free-a", "free-b", "free-c"]
    for item in items:
        shop.json("add", item)
    shop.commit()
    outcomes = ready(shop, "--jobs", "4", log=tmp_path / "log", wait=0.1)
    turns = (tmp_path / "log").read_text().splitlines()
    shared = [turn.split()[0] for turn in turns if turn.startswith("shared") and turn[-2:] >= "05"]
    assert shared[:3] == shared[:1] * 3 and {turn[-2:] for turn in turns[:3]} == {"01"}
    assert outcomes == dict.fromkeys(items, "done")
    assert len({branch.split("-")[1] for branch in shop.git("branch", "--list", "feature/*").splitlines()}) == 5
    for item in items[1:]:
        shop.json("merge", item)
    before = snapshot(shop)
    assert "conflicts with trunk in common.txt" in shop.error("merge", "shared-a")["message"]
    assert snapshot(shop) == before and before[0] == "" and before[2].count("[x]") == 4


def test_with_merge_each_lands_as_it_finishes(shop):
    shop.json("add", "First")
    shop.json("add", "Second", "--depends-on", "first")
    assert ready(shop, "--merge", "--jobs", "2") == {"first": "merged", "second": "merged"}
    assert shop.git("status", "--porcelain") == "" and shop.json("list")["items"] == []


def test_the_base_does_not_move_if_the_merged_result_fails(shop):
    shop.json("build", "One", "--yes", "--agent", many.agent())
    branch = shop.git("branch", "--show-current")
    shop.git("switch", "trunk")
    shop.write("tests/clash.sh", "test ! -e one.txt\n")
    shop.commit()
    before = shop.git("for-each-ref")
    assert "tests/clash.sh fails" in shop.refused("merge", "one")
    assert shop.git("for-each-ref") == before and shop.git("status", "--porcelain") == ""
    shop.git("reset", "--hard", "HEAD~")
    shop.git("switch", branch)
    assert Host(shop).denial("Bash", command="isdlc merge one").startswith("deny")
    shop.json("merge", "one")
    assert shop.git("branch", "--show-current") == "trunk" and shop.exists("one.txt")


def test_code_changed_after_its_evidence_is_not_merged(shop):
    shop.json("build", "One", "--yes", "--agent", many.agent())
    shop.append("one.txt", "unreviewed\n")
    shop.commit()
    assert shop.error("merge", "one")["code"] == "ERR-MERGE-002"


edits = st.lists(st.sampled_from(["", "mark", "retitle", "add after", "note"]), min_size=5, max_size=5)


@given(edits, edits)
def test_edits_to_different_lines_of_the_backlog_never_conflict(mine, yours):
    yours = [edit if edit != "retitle" or ours != "retitle" else "" for ours, edit in zip(mine, yours, strict=True)]

    def version(*sides):
        lines = ["## Open"]
        for n in range(5):
            done = {who: side[n] for who, side in sides}
            title = next((f"By {who}" for who, edit in done.items() if edit == "retitle"), "Item")
            lines.append(f"- 1.{n} [{'x' if 'mark' in done.values() else ' '}] {title} -> [r](docs/requirements/i{n}/)")
            lines += [f"  note by {who} on {n}" for who, edit in done.items() if edit == "note"]
            lines += [f"- [ ] New by {who} at {n}" for who, edit in done.items() if edit == "add after"]
        return "\n".join(lines) + "\n"

    merged = merge_backlogs(version(), version(("me", mine)), version(("you", yours)))
    assert sorted(merged.splitlines()) == sorted(version(("me", mine), ("you", yours)).splitlines())


def test_two_wordings_of_one_line_do_conflict():
    assert merge_backlogs("- [ ] A\n", "- [ ] B\n", "- [ ] C\n") is None


def test_pr_pushes_and_opens_one_pull_request_with_the_report(shop, hub):
    shop.json("build", "One", "--yes", "--agent", many.agent())
    assert shop.json("pr", "one") == shop.json("pr", "one")
    report = shop.read("docs/requirements/one/report.md")
    assert [(pull["base"], report in pull["body"]) for pull in hub.pulls] == [("trunk", True)]
    assert hub.pulls[0]["head"] in shop.git("ls-remote", "origin")


def test_a_merge_closes_the_ticket_only_if_the_config_says_so(shop, hub):
    for number, setting in ((1, ""), (2, "[build]\nclose_tickets = true\n")):
        hub.issue(number, f"Ticket {number}")
        shop.append(CONFIG, setting)
        shop.json("build", f"#{number}", "--add", "--agent", many.agent())
        shop.json("merge", f"#{number}")
    assert [issue["state"] for issue in hub.issues.values()] == ["open", "closed"]


@pytest.mark.skipif(not shutil.which("jq"), reason="jq is not installed; .ci/run installs it")
def test_clones_racing_through_the_shipped_workflow_build_each_item_once(shop, hub, tmp_path):
    for title in ("One", "Two", "Three", "Abandoned"):
        shop.json("add", title)
    shop.commit()
    shop.git("push", "origin", "trunk")
    shop.json("claim", "abandoned")

    def runner(number):
        return run_matrix(tmp_path / "origin.git", tmp_path / f"runner-{number}", many.agent(tmp_path / "log"))

    with ThreadPoolExecutor(3) as pool:
        assert sorted(item for built in pool.map(runner, range(3)) for item in built) == ["one", "three", "two"]
    shop.json("claim", "--release", "abandoned")
    assert runner(3) == ["abandoned"] and len(hub.pulls) == 4
    assert (tmp_path / "log").read_text().count(" 06") == 4
    assert len(json.loads(shop.run("claim", "--json").stdout)["claims"]) == 4
