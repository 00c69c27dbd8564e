"""We fit the team's git, and after a kill the same command finishes the job."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import many
from support.killing import kill_at_write
from support.repo import Repo
from support.sample import CONFIG
from support.shop import BRANCH, DIR, PRIVATE_KEY, begin, do, go_to, hook

from isdlc.project.layout import Project
from isdlc.workflow.commit.messages import CONVENTIONAL, PLAIN, Topic, compose

TYPED = "head -n 1 \"$1\" | grep -Eq '^(feat|fix|chore): [a-z]' || { echo 'subject may not be empty'; exit 1; }"


def subjects(shop, revisions):
    return shop.git("log", "--format=%s", revisions).split("\n")


@pytest.mark.parametrize("sign", ["history", "settings", "hook"])
def test_conventional_commits_are_followed(shop_at, sign):
    shop = shop_at("" if sign != "hook" else "08")
    if sign == "hook":
        hook(shop, "commit-msg", TYPED)
        go_to(shop)
    else:
        shop.write("commitlint.config.js" if sign == "settings" else "a.txt", "")
        shop.commit("Plain" if sign == "settings" else "fix(api): typed")
        begin(shop)
    before = shop.git("rev-parse", "trunk")
    shop.json("merge", "one")
    expected = ["chore: merge One (REQ-0001)", "chore: record the evidence (REQ-0001)", "feat: one (REQ-0001)"]
    assert sorted(subjects(shop, f"{before}..trunk")) == expected


def test_a_template_set_after_a_refusal_finishes_the_build(shop_at):
    shop = shop_at("08")
    do(shop, "08")
    hook(shop, "commit-msg", "grep -q '^\\[REQ-' \"$1\" && grep -q '^Team: core' \"$1\" || { echo no ticket; exit 1; }")
    error = shop.error("advance")
    assert "no ticket" in error["message"] and "build.commit_message" in error["fix"]
    shop.append(CONFIG, '[build]\ncommit_message = "[{nope}] {title}\\nTeam: core"\n')
    assert "{nope}" in shop.error("advance")["message"]
    shop.edit(CONFIG, "nope", "ticket")
    assert shop.json("advance")["state"] == "done" and subjects(shop, "trunk..HEAD")[1] == "[REQ-0001] One"


@given(st.lists(st.text("abcXYZ-é", min_size=1, max_size=14).filter(lambda w: w[-1] != "-"), min_size=1, max_size=30))
def test_a_subject_is_never_cut_in_a_word(words):
    title = " ".join(words)
    for template in (PLAIN, CONVENTIONAL):
        message = compose(Project(Path("nowhere")), template, Topic("fix", "BUG-0001", "x", title), [])
        kept = message.split("\n")[0].removeprefix("fix: ").removesuffix(" (BUG-0001)").lower().split()
        assert kept == title.lower().split()[: len(kept)] and max(map(len, message.split("\n"))) <= 72
        assert title.lower() in " ".join(message.lower().split())


REFORMAT = """
import json, pathlib, subprocess, sys
staged = subprocess.check_output(["git", "diff", "--cached", "--name-only"], text=True).split()
changed = False
for file in map(pathlib.Path, staged):
    old = file.read_text()
    new = json.dumps(json.loads(old), indent=4, sort_keys=True) if file.suffix == ".json" else old
    new = new.replace("|---|", "| --- |").replace("\\n- N", "\\n* N")
    new = new.capitalize() if file.name == "one.txt" else new
    changed |= new != old
    file.write_text(new)
if sys.argv[1] == "stages":
    subprocess.check_call(["git", "add", *staged])
sys.exit(changed and sys.argv[1] == "fails")
"""


@pytest.mark.parametrize("manner", ["fails", "stages", "leaves"])
def test_a_hook_that_reformats_the_work_and_our_documents(shop_at, tmp_path, manner):
    shop = shop_at("08")
    (tmp_path / "format.py").write_text(REFORMAT)
    hook(shop, "pre-commit", f"{sys.executable} {tmp_path}/format.py {manner}")
    assert go_to(shop)["state"] == "done"
    assert '    "approvals"' in shop.git("show", f"HEAD:{DIR}/evidence.json")
    assert shop.git("status", "--porcelain") == "" and shop.git("show", "HEAD:one.txt") == "One"
    shop.json("verify", "--base", "trunk")
    shop.json("merge", "one")


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed; .ci/run installs it")
def test_every_commit_is_signed(shop_at, tmp_path):
    shop = shop_at("08")
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    for name, value in {
        "gpg.format": "ssh",
        "user.signingkey": str(tmp_path / "key"),
        "commit.gpgsign": "true",
    }.items():
        shop.git("config", name, value)
    shop.git("config", "log.showSignature", "true")
    before = shop.git("rev-parse", "trunk")
    go_to(shop)
    shop.json("merge", "one")
    commits = shop.git("rev-list", f"{before}..trunk").split()
    assert ["gpgsig" in shop.git("cat-file", "commit", commit) for commit in commits] == [True] * 3


@pytest.mark.parametrize("phase", ["06", "08"])
def test_pruning_loses_nothing_that_a_build_remembers(shop_at, phase):
    shop = shop_at(phase)
    shop.git("stash", "--include-untracked")
    shop.git("switch", "trunk")
    shop.write("theirs.txt", "x\n")
    shop.commit()
    shop.git("switch", BRANCH)
    shop.git("merge", "trunk")
    shop.git("stash", "pop")
    for _ in range(2):
        shop.git("gc", "--prune=now")
        shop.refused()
    assert go_to(shop)["state"] == "done"


def test_a_finished_branch_and_its_base_can_be_renamed(shop_at):
    shop = shop_at("done")
    shop.git("branch", "--move", "mine")
    shop.git("branch", "--move", "trunk", "main")
    assert shop.json("status")["notes"] == ["one is finished on mine, and not merged."]
    shop.json("reopen", "one")
    assert shop.json("build", "one")["branch"] == "mine"
    go_to(shop)
    assert shop.json("merge", "one")["branch"] == "main" and shop.git("branch", "--show-current") == "main"


@pytest.mark.parametrize("landing", [["merge", "--squash", BRANCH], ["cherry-pick", f"..{BRANCH}"], ["merge", BRANCH]])
@pytest.mark.parametrize("reverted", [False, True])
def test_squashes_and_rebases_count_as_merged(shop_at, landing, reverted):
    shop = shop_at("done")
    shop.git("switch", "--detach", "trunk")
    shop.write("theirs.txt", "x\n")
    shop.commit()
    before = shop.git("rev-parse", "HEAD")
    shop.git(*landing)
    shop.git("commit", "--allow-empty", "--message=Landed")
    if reverted:
        shop.git("read-tree", "-u", "--reset", before)
        shop.commit("Revert")
    shop.git("update-ref", "refs/remotes/origin/trunk", "HEAD")
    shop.git("switch", "trunk")
    assert "merged into origin/trunk" in shop.error("merge", "one")["message"]
    shop.git("merge", "origin/trunk")
    assert shop.json("status")["notes"] == [] and "merged into trunk" in shop.error("merge", "one")["message"]
    assert shop.exists("one.txt") != reverted


def test_a_build_on_top_of_one_that_was_squashed_is_judged_alone(shop_at):
    shop = shop_at("done")
    branch = begin(shop, title="Two")["branch"]
    shop.git("switch", "trunk")
    shop.git("merge", "--squash", BRANCH)
    shop.commit()
    shop.git("switch", branch)
    shop.git("merge", "--no-edit", "-X", "ours", "trunk")
    assert shop.json("verify", "--base", "trunk")["summary"].startswith("The evidence for two holds")
    assert shop.json("merge", "two")["branch"] == "trunk"


def test_a_second_pr_refreshes_only_our_part(shop, hub):
    shop.commit()
    begin(shop)
    shop.json("pr", "one")
    pull = hub.pulls[0]
    pull |= {"title": "Theirs", "body": f"Above\n\n{pull['body']}\nBelow".replace("\n", "\r\n")}
    shop.json("reopen", "one")
    shop.json("build", "one")
    go_to(shop)
    shop.json("pr", "one")
    assert pull["title"] == "Theirs" and pull["body"].startswith("Above") and pull["body"].endswith("Below")
    assert pull["body"].count("# REQ-0001") == 1 and "reopened" in pull["body"]
    pull["body"] = "All mine"
    shop.json("pr", "one")
    assert pull["body"].startswith("All mine\n")


@pytest.mark.parametrize("remote", ["origin", "fork"])
def test_a_pr_from_a_fork_names_its_owner(shop, hub, tmp_path, remote):
    shop.commit()
    shop.git("remote", "remove", "origin")
    shop.git("remote", "add", remote, "git@github.example:someone/app.git")
    shop.git("config", f"url.{tmp_path}/origin.git.insteadOf", "git@github.example:someone/app.git")
    shop.git("config", "remote.pushDefault", remote)
    begin(shop)
    assert shop.json("pr", "one") == shop.json("pr", "one")
    assert [pull["head"] for pull in hub.pulls] == [f"someone:{BRANCH}"]


def test_pr_pushes_no_secret_that_a_later_commit_hid(shop, hub):
    shop.commit()
    begin(shop)
    shop.write("key.txt", PRIVATE_KEY)
    shop.commit()
    shop.remove("key.txt")
    shop.commit()
    assert "key.txt" in shop.error("pr", "one")["message"] and shop.git("ls-remote", "origin") == ""


def assert_landed(shop, *items):
    assert shop.git("branch", "--show-current") == "trunk" and all(shop.exists(f"{item}.txt") for item in items)
    assert shop.git("status", "--porcelain", "--untracked-files=no") in ("", "M BACKLOG.md")
    assert shop.read("BACKLOG.md").count("[x]") == len(items) and shop.read("BACKLOG.md").count("Typed meanwhile") == 1
    assert len(shop.git("rev-list", "--merges", "trunk").split()) == len(items)


@pytest.mark.parametrize("on", ["trunk", BRANCH])
def test_a_merge_killed_at_any_write_is_finished_by_the_same_command(shop, tmp_path, on):
    shop.json("add", "One")
    shop.commit()
    begin(shop)
    shop.git("switch", "trunk")
    shop.write("theirs.txt", "x\n")
    shop.commit()
    shop.git("switch", on)
    shop.append("BACKLOG.md", "- [ ] Typed meanwhile\n")
    for point in range(1, 40):
        copy = Repo(shutil.copytree(shop.root, tmp_path / str(point)))
        killed = kill_at_write(copy, point, "merge", "one")
        if killed:
            copy.json("merge", "one")
        assert_landed(copy, "one")
        if not killed:
            break
    assert 4 < point < 39


@pytest.mark.parametrize("written", ["", "on"])
def test_a_merge_that_a_full_disk_cut_short_is_finished(shop_at, written):
    shop = shop_at("done")
    shop.git("switch", "trunk")
    shop.write("BACKLOG.md", "- [ ] Typed meanwhile\n")
    shop.git("reset", BRANCH, "--", "one.txt", "tests/one.sh")
    shop.write("one.txt", written)
    shop.json("merge", "one")
    assert_landed(shop, "one")
    assert shop.read("one.txt") == "one\n"


@pytest.mark.parametrize("moment", ["post-commit", "post-merge"])
def test_many_builds_killed_between_a_finish_and_its_merge(shop, tmp_path, moment):
    shop.json("add", "One")
    shop.json("add", "Two", "--depends-on", "one")
    shop.commit()
    command = ("build", "--ready", "--merge", "--light", "--agent", many.agent())
    # The evidence is the second commit, and git's parent is isdlc.
    count = f"echo >> {tmp_path}/count; test $(wc -l < {tmp_path}/count) = {1 + (moment == 'post-commit')} || exit 0"
    hook(shop, moment, f"{count}\nkill -9 $(ps -o ppid= -p $PPID)")
    assert shop.run(*command).returncode == -9
    shop.append("BACKLOG.md", "- [x] Typed meanwhile\n")
    assert {item["item"]: item["state"] for item in shop.json(*command)["items"]} == {"one": "merged", "two": "merged"}
    assert shop.read("BACKLOG.md").count("[x]") == 3 and shop.git("worktree", "list").count("\n") == 0
