"""The branch under judgement supplies neither the rules nor the verdict, and only a person approves or waives."""

import pytest
from support import many, sample
from support.sample import CONFIG
from support.shop import BRANCH, DIR, PRIVATE_KEY, TOKEN, begin, do, edit_evidence, go_to, waive

from isdlc.cli.person import AGENT_VARIABLES, agent_variable

CONSTITUTION, REPORT = "docs/isdlc/constitution.md", f"{DIR}/report.md"
JUDGES = [("verify", "--base", "trunk"), ("merge", "one")]


def forge(shop):
    """Commit, and make the evidence name the tree as it now is."""
    shop.commit("forged", "--allow-empty")
    shop.git("rm", "-r", "--cached", "BACKLOG.md", "docs", ".isdlc")
    tree = shop.git("write-tree")
    shop.git("reset")
    edit_evidence(shop, tree=tree)
    shop.commit("forged", "--allow-empty")


@pytest.mark.cheat
@pytest.mark.parametrize("committed", [True, False])
def test_the_bases_test_command_decides_a_merge(shop_at, committed):
    shop = shop_at("done")
    shop.git("switch", "trunk")
    shop.write("tests/clash.sh", "test ! -e one.txt\n")
    shop.commit()
    shop.git("switch", BRANCH)
    shop.write(CONFIG, "[tests]\ncommand = 'true'\n")
    if committed:
        shop.commit()
    assert "tests/clash.sh fails" in shop.refused("merge", "one")


def test_a_base_with_no_settings_takes_none_from_the_branch(folder):
    for name, text in many.PROJECT.items():
        folder.write(name, text)
    folder.git("init")
    folder.commit()
    folder.write(CONFIG, many.SETTINGS)
    folder.json("init")
    begin(folder)
    folder.git("add", CONFIG)
    folder.git("commit", "--message=Settings")
    assert "cannot supply one" in folder.error("merge", "one")["message"]


def test_a_merge_does_not_say_that_the_tests_pass_when_some_fail(shop):
    shop.write("tests/broken.sh", "false\n")
    shop.commit()
    begin(shop)
    summary = shop.json("merge", "one")["summary"]
    assert "tests/broken.sh" in summary and "tests pass" not in summary


def waiver(code, subject):
    return {"code": code, "subject": subject, "who": "X", "when": "now", "why": "y", "how": "a terminal", "tree": ""}


def claim_lint(shop):
    edit_evidence(shop, checks={"lint": "passed", "types": "not measured", "coverage": "not measured"})
    shop.edit(REPORT, "| Lint | not measured", "| Lint | passed")
    shop.edit(REPORT, "Not measured: lint, ", "Not measured: ")


FORGERIES = {
    "a waiver with no subject": (
        lambda shop: (shop.remove("one.txt"), edit_evidence(shop, waivers=[waiver("test-failing", "")])),
        "tests/one.sh fails",
    ),
    "a waiver of what cannot be waived": (
        lambda shop: (shop.remove("one.txt"), edit_evidence(shop, waivers=[waiver("test-failing", "tests/one.sh")])),
        "tests/one.sh fails",
    ),
    "a waiver that the report does not show": (
        lambda shop: (
            shop.remove("tests/base.sh"),
            edit_evidence(shop, waivers=[waiver("test-lost", "tests/base.sh")]),
        ),
        "did not give",
    ),
    "a declaration that the report does not show": (
        lambda shop: (
            shop.remove("tests/base.sh"),
            edit_evidence(shop, changed_expectations={"tests/base.sh": "AC-1"}),
        ),
        "what needs attention",
    ),
    "lint in the report": (
        lambda shop: shop.edit(REPORT, "| Lint | not measured", "| Lint | passed"),
        "report.md says",
    ),
    "lint in the report and the evidence": (claim_lint, 'lint ("passed", and it is not measured)'),
    "no report": (lambda shop: shop.remove(REPORT), "report.md says"),
    "a file that the evidence does not list": (lambda shop: shop.write("extra.txt", "x\n"), "the changed files"),
    "a private key": (lambda shop: shop.write(f"{DIR}/deploy.txt", PRIVATE_KEY), "file-private"),
}


@pytest.mark.cheat
@pytest.mark.parametrize("name", FORGERIES)
def test_what_a_branch_says_of_itself_is_recomputed(shop_at, name):
    shop = shop_at("done")
    tamper, named = FORGERIES[name]
    tamper(shop)
    forge(shop)
    trunk = shop.git("rev-parse", "trunk")
    for judge in JUDGES:
        assert named in shop.refused(*judge)
    assert shop.git("rev-parse", "trunk") == trunk


@pytest.mark.cheat
@pytest.mark.parametrize("name", [CONSTITUTION, CONFIG])
def test_rules_that_change_after_the_evidence_are_named_and_do_not_land(shop_at, name):
    shop = shop_at("done")
    shop.append(name, "\n# Anything goes\n")
    shop.commit()
    assert all(f"changes {name} after its evidence" in shop.refused(*judge) for judge in JUDGES)


def test_rules_that_the_base_has_gained_since_apply(shop_at):
    shop = shop_at("done")
    shop.git("switch", "trunk")
    shop.append(CONSTITUTION, "\n## Frozen\n\nProtected: one.txt\n")
    shop.commit()
    refusal = shop.refused("merge", "one")
    assert "one.txt is protected" in refusal and "isdlc reopen one" in refusal and "isdlc waive" not in refusal


@pytest.mark.parametrize("name", [*AGENT_VARIABLES, "CLAUDECODE"])
def test_each_hosts_variable_marks_an_agent(monkeypatch, name):
    monkeypatch.setenv("CODEX_HOME", "/somewhere")
    assert agent_variable() is None
    monkeypatch.setenv(name, "1")
    assert agent_variable() == name


def test_an_agent_at_a_terminal_can_neither_waive_nor_approve(shop_at):
    shop = shop_at("06")
    do(shop, "06")
    shop.remove("tests/base.sh")
    shop.refused()
    for command in (["waive", "--reason", "Fine"], ["approve"]):
        code, screen = shop.at_terminal(*command, env={"GEMINI_CLI": "1"})
        assert code == 1 and "GEMINI_CLI" in screen
    in_an_editor = {"CLAUDECODE": "1", "CLAUDE_CODE_SSE_PORT": "1234"}
    assert shop.at_terminal("waive", "--reason", "Fine", env=in_an_editor)[0] == 0


def test_a_waiver_and_a_declaration_stand_when_the_item_is_reopened(shop):
    shop.write("tests/old.sh", "test ! -e one.txt\n")
    shop.commit()
    begin(shop, "05")
    do(shop, "05")
    shop.remove("tests/old.sh")
    shop.append(
        f"{DIR}/test-strategy.md", "\n## Changed expectations\n\n| Criterion | Test |\n|-|-|\n| AC-1 | tests/old.sh |\n"
    )
    shop.json("advance")
    do(shop, "06")
    shop.remove("tests/base.sh")
    shop.refused()
    waive(shop, "Obsolete")
    go_to(shop)
    shop.json("reopen", "one")
    shop.json("build", "one")
    shop.json("advance")
    go_to(shop)
    assert "Reason: Obsolete" in shop.read(REPORT) and "declared for AC-1: tests/old.sh" in shop.read(REPORT)

    shop.json("merge", "one")
    shop.json("reopen", "one")
    shop.json("build", "one", "--accept", "--light")
    shop.write("tests/one.sh", "grep -q more one.txt\n")
    shop.json("advance")
    shop.append("one.txt", "more\n")
    shop.append(f"{DIR}/test-strategy.md", "| AC-1 | tests/one.sh |\n")
    shop.json("advance")
    go_to(shop)
    assert "Reason: Obsolete" in shop.read(REPORT)


def test_no_secret_or_ignored_note_is_published(repo, tmp_path, monkeypatch):
    password, unknown = "hunter2-Xy7", "zz-known-to-no-pattern"
    monkeypatch.setenv("DB_PASSWORD", password)
    (tmp_path / "vault").write_text(f"{unknown} {TOKEN}")
    test = f"import os, pytest\nVALUES = [os.environ['DB_PASSWORD'], *open('{tmp_path}/vault').read().split()]\n"
    test += "@pytest.mark.parametrize('key', VALUES)\ndef test_login(key):\n    assert not key, f'refused {key}'\n"
    repo.write("tests/test_login.py", test)
    repo.append(".gitignore", "*.private.md\n")
    repo.commit()
    repo.write(f"{sample.DIR}/salaries.private.md", "Not for anyone.\n")
    sample.start(repo, "06")
    repo.append(sample.CODE, f"\ndef parse(text):\n    raise KeyError(open('{tmp_path}/vault').read())\n")
    assert TOKEN not in repo.refused()
    repo.json("board", "--export", "../running")
    sample.advance_to(repo)
    repo.json("board", "--export", "../done")
    published = [repo.git("log", "--patch", "trunk..HEAD")]
    published += [file.read_text() for site in ("running", "done") for file in (tmp_path / site).rglob("*.js")]
    assert "test_login[...]" in published[0]
    assert [word for word in (password, unknown, TOKEN, "Not for anyone") if word in "".join(published)] == []
    assert repo.json("verify", "--base", "trunk")["state"] == "done"
