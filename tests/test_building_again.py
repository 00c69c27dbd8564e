"""A finished item whose branch must change before it is merged is proven again, on that branch."""

import json

import pytest
from support import many
from support.sample import CODE, HALF_DONE, SLUG, advance_to

AGENT = ("--yes", "--agent", many.agent())


def build_again(shop, item="one"):
    shop.json("reopen", item)
    return shop.json("build", item, "--yes")


def review_and_finish(shop):
    assert shop.json("advance")["phase"] == "08-code-review"
    assert "artifact-missing" in shop.refused()
    shop.write("docs/requirements/one/code-review-report.md", "Verdict: approve\n")
    assert shop.json("advance")["state"] == "done"
    return json.loads(shop.read("docs/requirements/one/evidence.json"))


@pytest.fixture
def built(shop):
    """With "One" finished on its branch, which is checked out."""
    shop.json("add", "One")
    shop.json("add", "Shared two")
    shop.commit()
    shop.json("build", "one", "--light", *AGENT)
    return shop


@pytest.mark.honest
def test_a_clash_with_the_base_is_mended_by_the_steps_that_merge_names(built):
    branch = built.git("branch", "--show-current")
    built.git("switch", "trunk")
    built.write("tests/clash.sh", "! grep -qs one one.txt\n")
    built.commit()
    built.json("build", "shared-two", "--light", *AGENT)
    built.json("merge", "shared-two")
    assert "`isdlc reopen one`, then `isdlc build one`" in built.json("merge", "one", code=3)["next"]
    built.git("switch", branch)
    built.git("merge", "--no-edit", "-X", "ours", "trunk")
    assert built.error("merge", "one")["code"] == "ERR-MERGE-002"

    answer = build_again(built)
    assert (answer["branch"], answer["phase"]) == (branch, "05-test-strategy")
    built.json("advance")
    assert "tests/clash.sh fails" in built.refused()
    built.write("one.txt", "1\n")
    evidence = review_and_finish(built)
    assert (evidence["id"], list(evidence["files"])) == ("REQ-0001", ["one.txt", "tests/one.sh"])
    assert evidence["criteria"][0]["tests"][0]["red"] and "reopened" in evidence["attention"][-1]
    built.json("verify", "--base", "trunk")
    built.json("merge", "one")
    assert built.read("one.txt") == "1\n"


@pytest.mark.honest
def test_the_remotes_base_is_no_part_of_the_work_while_the_local_one_lags(built):
    branch = built.git("branch", "--show-current")
    built.git("switch", "--detach", "trunk")
    built.write("theirs.txt", "x\n")
    built.remove("tests/base.sh")
    built.write("tests/newer.sh", "true\n")
    built.commit()
    built.git("update-ref", "refs/remotes/origin/trunk", "HEAD")
    built.git("switch", branch)
    build_again(built)
    built.git("merge", "--no-edit", "origin/trunk")
    built.json("advance")
    assert list(review_and_finish(built)["files"]) == ["one.txt", "tests/one.sh"]


@pytest.mark.cheat
def test_a_test_that_was_gutted_after_the_finish_is_not_red(built):
    built.write("tests/one.sh", "true\n")
    built.commit()
    build_again(built)
    assert "no-red" in built.refused()


@pytest.mark.cheat
def test_what_was_broken_after_the_finish_is_not_tolerated(at):
    repo = at("08")
    advance_to(repo, "done")
    repo.write(CODE, HALF_DONE)
    repo.commit()
    assert f"isdlc reopen {SLUG}" in repo.run("verify", "--base", "trunk").stdout
    build_again(repo, SLUG)
    repo.json("advance")
    assert "test-failing" in repo.refused()


def test_once_merged_a_reopened_item_is_new_work(built):
    built.json("merge", "one")
    assert build_again(built)["branch"] == "feature/REQ-0002-one"
