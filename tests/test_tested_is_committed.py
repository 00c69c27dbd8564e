"""What was tested and reviewed is exactly what is committed, and nothing of the user's is lost on the way."""

import re
import subprocess

import pytest
from support import many
from support.repo import Repo
from support.sample import CONFIG
from support.shop import BRANCH, DIR, begin, do, go_to, in_history, plan

ORDER_TO_DESTROY = r"(?i)\b(?:delete|undo|revert|discard|remove|put \w+ back)\b|git (?:checkout|restore|clean)"


def passes_in_a_fresh_clone(shop):
    shop.git("-c", "protocol.file.allow=always", "clone", "--recurse-submodules", ".", "../clone")
    said = subprocess.run(["sh", "suite.sh"], cwd=shop.root.parent / "clone", capture_output=True, text=True).stdout
    return "ok - tests/one.sh" in said and "not ok" not in said


def require(shop, condition):
    """Have the item's test ask for more, and go on to the implementation."""
    do(shop, "05")
    shop.write("tests/one.sh", f"test -e one.txt && {condition}\n")
    shop.json("advance")
    do(shop, "06")


@pytest.mark.parametrize("edited", [False, True])
def test_a_tracked_file_that_the_tests_rewrite(shop, edited):
    shop.write("tests/stamp.sh", "date +%N >> common.txt\n")
    shop.commit()
    begin(shop, "05")
    require(shop, "grep -q needed common.txt" if edited else "true")
    if edited:
        shop.write("common.txt", "needed\n")
    go_to(shop)
    assert shop.git("show", "HEAD:common.txt") == ("needed" if edited else "start") and passes_in_a_fresh_clone(shop)


@pytest.mark.parametrize(("hiding", "when"), [("--assume-unchanged", "during"), ("--skip-worktree", "before")])
def test_an_edit_that_git_overlooks_cannot_carry_the_tests(shop, hiding, when):
    shop.git("update-index", hiding, "common.txt")
    if when == "before":
        shop.write("common.txt", "needed\n")
    begin(shop, "05")
    require(shop, "grep -q needed common.txt")
    if when == "during":
        shop.write("common.txt", "needed\n")
    assert "work-uncommitted" in shop.refused()


@pytest.mark.parametrize("how", ["untracked before", "ignored"])
def test_data_that_is_not_in_git_cannot_carry_the_tests(shop, how):
    shop.write("rates.csv" if how == "untracked before" else ".git/info/exclude", "rates.csv\n")
    begin(shop, "05")
    require(shop, "test -e rates.csv")
    shop.write("rates.csv", "rates.csv\n")
    assert "fresh clone" in shop.refused()


@pytest.fixture
def with_submodule(shop):
    library = Repo(shop.root.parent / "library")
    library.write("lib.txt", "old\n")
    library.git("init")
    library.commit()
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "lib")
    shop.git("config", "--file=.gitmodules", "submodule.lib.ignore", "dirty")
    shop.commit()
    begin(shop, "05")
    require(shop, "grep -qs new lib/*.txt")
    return shop


@pytest.mark.parametrize("name", ["lib.txt", "added.txt"])
def test_a_submodules_change_counts_once_a_clone_could_have_it(with_submodule, name):
    shop, library = with_submodule, Repo(with_submodule.root / "lib")
    library.write(name, "new\n")
    assert f"submodule lib has uncommitted changes, which no clone would have: {name}" in shop.refused()
    library.commit()
    assert "submodule-unpushed" in shop.refused()
    library.git("push", "origin", "HEAD:refs/heads/newer")
    assert go_to(shop)["state"] == "done" and passes_in_a_fresh_clone(shop)
    shop.json("merge", "one")


def clash(shop, *command):
    shop.append("common.txt", "ours\n")
    shop.commit()
    shop.git("switch", "trunk")
    shop.append("common.txt", "theirs\n")
    shop.commit()
    shop.git("switch", BRANCH)
    assert subprocess.run(["git", *command, "trunk"], cwd=shop.root, capture_output=True).returncode


@pytest.mark.parametrize("operation", ["merge", "cherry-pick"])
def test_a_half_done_merge_is_refused_at_each_stage(shop_at, operation):
    shop = shop_at("06")
    do(shop, "06")
    clash(shop, operation)
    assert f"{operation} is half done, with conflicts in common.txt" in shop.refused()
    shop.git("add", "common.txt")
    assert f"git {operation} --continue" in shop.refused()
    shop.git("commit", "--no-edit")
    assert "common.txt still has the markers" in shop.refused()
    shop.write("common.txt", "start\nours\ntheirs\n")
    assert go_to(shop)["state"] == "done"


@pytest.mark.parametrize("name", ["one.txt", "tests/one.sh", "tests/late.sh"])
def test_a_late_edit_to_the_work_is_reviewed_afresh(shop_at, name):
    shop = shop_at("08")
    do(shop, "08")
    shop.write(name, "test -e one.txt # late\n")
    answer = shop.json("advance", code=3)
    assert [blocker["code"] for blocker in answer["blockers"]] == ["review-stale"] and "Phase 08" in answer["brief"]
    assert "# late" in shop.read(".isdlc/cache/review.diff") and "artifact-missing" in shop.refused()
    assert go_to(shop)["state"] == "done"


def test_a_late_edit_does_not_make_a_rejection_go_away(shop_at):
    shop = shop_at("08")
    shop.write(f"{DIR}/code-review-report.md", "Verdict: request changes\n\n- blocking: Wrong\n")
    shop.append("one.txt", "late\n")
    assert "Review: Wrong" in shop.refused()


@pytest.mark.parametrize("phase", ["01", "02", "05", "08"])
def test_the_users_own_edit_is_neither_committed_nor_ordered_away(shop_at, phase):
    shop = shop_at(phase)
    shop.append("common.txt", "the user's\n")
    said = " ".join(go_to(shop)["notes"])
    assert "common.txt (it was edited" in said and not re.search(ORDER_TO_DESTROY, said)
    assert shop.git("show", "HEAD:common.txt") == "start" and shop.read("common.txt") == "start\nthe user's\n"
    shop.json("verify", "--base", "trunk")
    shop.json("merge", "one")
    assert shop.read("common.txt") == "start\nthe user's\n"


def test_the_users_edit_to_a_document_while_tests_are_written_stays_theirs(shop):
    shop.write("README.md", "Shop\n")
    shop.commit()
    begin(shop, "05")
    shop.append("README.md", "my notes\n")
    go_to(shop)
    assert shop.git("show", "HEAD:README.md") == "Shop"


def test_an_early_edit_to_a_planned_file_is_refused_with_no_order_to_destroy_it(shop_at):
    shop = shop_at("05")
    plan(shop, "common.txt", change="modify")
    do(shop, "05")
    shop.append("common.txt", "whose?\n")
    refusal = shop.refused()
    assert "no-red" in refusal and "may be the user's" in refusal and not re.search(ORDER_TO_DESTROY, refusal)


def test_a_version_that_is_only_staged_survives_the_commits(shop_at):
    shop = shop_at("08")
    shop.write("mine.txt", "staged\n")
    shop.git("add", "mine.txt")
    shop.write("mine.txt", "newer\n")
    go_to(shop)
    assert shop.git("show", ":mine.txt") == "staged" and "mine.txt" not in in_history(shop)


@pytest.mark.parametrize("name", ["dev.sqlite3", ".env", "data/rows.csv", "notes.txt", ".isdlc/mine.toml", ""])
def test_a_worktree_is_removed_only_if_it_holds_nothing_of_its_own(shop, name):
    shop.write(".gitignore", "*.sqlite3\n.env\ndata/\n__pycache__/\nmine.toml\n")
    shop.commit()
    shop.append(CONFIG, "# not committed, and so lent to the worktree\n")
    there = Repo(shop.json("build", "One", "--yes", "--light", "--worktree", "--agent", many.agent())["worktree"])
    there.write(name or "__pycache__/x.pyc", "precious")
    notes = " ".join(shop.json("merge", "one")["notes"])
    assert (there.read(name) == "precious" and name.split("/")[0] in notes) if name else not there.root.exists()


def test_a_merge_overwrites_no_ignored_file(shop_at):
    shop = shop_at("done")
    shop.git("switch", "trunk")
    shop.append(".git/info/exclude", "one.txt\n")
    shop.write("one.txt", "precious\n")
    assert "one.txt would be overwritten" in shop.error("merge", "one")["message"]
    assert shop.read("one.txt") == "precious\n"


def test_deleting_a_worktrees_cache_loses_none_of_its_documents(shop):
    there = Repo(shop.json("build", "One", "--yes", "--light", "--worktree")["worktree"])
    there.append(f"{DIR}/draft.md", "Thought of later.\n")
    there.remove(".isdlc/cache/brought.json")
    shop.json("build", "one", "--worktree")
    assert "later" in there.read(f"{DIR}/draft.md")
