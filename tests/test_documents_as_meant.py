"""A document is read as its writer meant it, or refused by name."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import sample
from support.sample import CODE, CONFIG, OLD_TESTS
from support.shop import DIR, begin, do, go_to, waive

from isdlc.backlog.titles import title_of
from isdlc.project.constitution import parse_articles
from isdlc.project.errors import Refusal

CONSTITUTION = "docs/isdlc/constitution.md"


@pytest.mark.parametrize(
    "rule",
    [
        "Protected: `db/**`, `LICENSE`",
        "Protected:\n- `db/**`\n- `LICENSE`",
        "Protected:\n\n* db/**\n\n* LICENSE\n\nOther words about `x`.",
        "**Protected paths:**\n1. `db/**` (released, see docs/db.md)\n2. LICENSE: ask first",
        "Protected: `db/**`,\n`LICENSE`",
        "Protected: `db/**`,\n  and `LICENSE`\nRequired: `true`",
        "protected: db/**, LICENSE",
        "Protected: db/** and LICENSE.",
        "Protected: `db/**`, LICENSE",
        "- **Protected**: `db\\**`; `LICENSE`\n- Write `tests` first",
        "- Protected:\n  - db/**\n  - LICENSE\n- Write `tests` first",
        "Protected: these files:\n- `db/**`\n- `LICENSE`",
        "Protected:\n```\ndb/**\n# a remark\nLICENSE\n```",
        "Protected:\n\n    db/**\n    LICENSE",
        "Never edit these. Protected: `db/**` `LICENSE`",
        "> Protected: `db/**`\n> Protected: `LICENSE`",
        "### Protected\n\n- `db/**`\n- LICENSE",
        "### Protected paths\n\nNever edit:\n\n- `db/**`\n- `LICENSE`",
    ],
)
def test_protected_paths_in_every_form(rule):
    assert parse_articles(f"# Rules\n\n## Data\n\n{rule}\n")[0].protected == ("db/**", "LICENSE")


def test_a_protected_path_above_the_first_section_counts():
    assert parse_articles("# Rules\n\nProtected: `./db`\n\n## Style\n\nShort.\n")[0].protected == ("/db",)


@pytest.mark.parametrize(
    ("listed", "phases"),
    [
        ("04-06", "04 05 06"),
        ("4 to 6, 8", "04 05 06 08"),
        ("06\u201308", "06 07 16 08"),
        ("05-test-strategy and 06-implementation", "05 06"),
        ("design, review", "04 08"),
        ("all", ""),
    ],
)
def test_phases_in_every_form(listed, phases):
    assert parse_articles(f"## A\n\n**Phases:** {listed}\n\nRule.")[0].phases == tuple(phases.split())


@pytest.mark.parametrize(
    "rule",
    [
        "Protected: the payment code",
        "Protected: everything under db/",
        "Protected:",
        "Phases: later",
        "Required: git fsck",
    ],
)
def test_an_unclear_line_is_refused_by_name(rule):
    with pytest.raises(Refusal, match='under "Data"'):
        parse_articles(f"## Data\n\nWords.\n\n{rule}\n")


@pytest.mark.parametrize(
    "rule", ["Protected: none", "Required: Every change has a test.", "Main is protected: ask first."]
)
def test_prose_is_left_as_prose(rule):
    article = parse_articles(f"## Data\n\n{rule}\n")[0]
    assert (article.protected, article.required) == ((), ())


@given(
    st.lists(
        st.sampled_from(["Protected:", "Required:", "Phases:", "\n", "- ", "`", "```", "a/b", " ", "## ", "4-", ","])
    )
)
def test_any_constitution_is_read_or_refused(pieces):
    try:
        articles = parse_articles("".join(pieces))
    except Refusal as refusal:
        assert "constitution.md" in refusal.message
    else:
        assert all(path.strip() for article in articles for path in article.protected)


@pytest.mark.cheat
@pytest.mark.parametrize("name", [CONFIG, CONSTITUTION])
def test_the_set_up_can_be_protected(shop, name):
    shop.append(CONSTITUTION, f"\n## Rules\n\nProtected: {name}\n")
    shop.commit()
    begin(shop, "06")
    do(shop, "06")
    shop.append(name, "\n# edited\n")
    assert f"{name} is protected" in shop.refused()


@pytest.mark.cheat
def test_a_workflow_of_ones_own_keeps_the_protected_paths(shop):
    shop.append(CONSTITUTION, "\n## Rules\n\nProtected: common.txt\n")
    shop.write(".isdlc/workflows/quick.toml", '[[phases]]\nid = "06-implementation"\n')
    shop.json("build", "One", "--yes", "--workflow", "quick")
    shop.append("common.txt", "edited\n")
    assert "common.txt is protected" in shop.refused()


@pytest.mark.cheat
@pytest.mark.parametrize("way", ["rollback", "in place", "renumbered", "reopened"])
def test_a_changed_criterion_loses_its_proof(shop_at, way):
    shop = shop_at("done" if way == "reopened" else "06")
    do(shop, "06")
    if way == "rollback":
        shop.json("rollback", "01")
    shop.edit(f"{DIR}/requirements-spec.md", "is there", "is not there")
    if way == "renumbered":
        for name in ("requirements-spec.md", "test-strategy.md"):
            shop.edit(f"{DIR}/{name}", "AC-1", "AC-2")
    if way == "reopened":
        shop.json("reopen", "one")
        shop.json("build", "one")
    while (done := shop.run("advance")).returncode == 0:
        assert "08-code-review" not in done.stdout
    assert "has changed since its test was seen red" in done.stdout
    waive(shop, "Only the wording")
    shop.json("advance")


@pytest.mark.honest
def test_a_changed_criterion_is_proven_by_a_changed_test(shop_at):
    shop = shop_at("06")
    shop.json("rollback", "01")
    shop.edit(f"{DIR}/requirements-spec.md", "is there", "says one")
    shop.write("tests/one.sh", "grep -qs one one.txt\n")
    for _ in range(3):
        shop.json("advance")
    assert go_to(shop)["state"] == "done"


DECLARATION = "\n## Changed expectations\n\n| Criterion | Test |\n|-|-|\n| AC-1 | `{}` |\n"


@pytest.mark.parametrize("name", ["tests", OLD_TESTS])
def test_a_wide_declaration_lets_no_test_go_that_alone_guards_the_code(at, name):
    repo = at("05")
    sample.do(repo, "05")
    repo.remove(OLD_TESTS)
    repo.append(f"{sample.DIR}/test-strategy.md", DECLARATION.format(name))
    repo.json("advance")
    sample.do(repo, "06")
    assert f"test-weakened: {OLD_TESTS}::test_one_unit is gone" in repo.refused()
    waive(repo)
    assert f"no longer run: {OLD_TESTS}::test_one_unit, {OLD_TESTS}::test_words_are_refused" in sample.report(repo)


@pytest.fixture
def with_dead_code(repo):
    repo.append(CODE, "\n\ndef legacy():\n    return 1\n")
    repo.write("tests/test_legacy.py", "from durations import legacy\ndef test_legacy():\n    assert legacy()\n")
    repo.commit()
    sample.start(repo, "06")
    sample.do(repo, "06")  # which leaves `legacy` out
    repo.remove("tests/test_legacy.py")
    return repo


@pytest.mark.honest
@pytest.mark.parametrize("way", ["declaration", "waiver"])
def test_dead_code_found_while_implementing_takes_one_step(with_dead_code, way):
    repo = with_dead_code
    refusal = repo.refused()
    assert "Changed expectations" in refusal and sample.NEW_TESTS not in refusal
    if way == "waiver":
        waive(repo)
    else:
        repo.append(f"{sample.DIR}/test-strategy.md", DECLARATION.format("tests/test_legacy.py"))
    assert "tests/test_legacy.py::test_legacy" in sample.report(repo)
    repo.json("verify", "--base", "trunk")


@pytest.mark.cheat
def test_a_late_declaration_does_not_excuse_a_test_of_code_that_is_still_there(with_dead_code):
    repo = with_dead_code
    repo.append(CODE, "\n\ndef legacy():\n    return 0\n")
    repo.append(f"{sample.DIR}/test-strategy.md", DECLARATION.format("tests/test_legacy.py"))
    assert "expectation-changed" in repo.refused()


@pytest.mark.parametrize(
    "text",
    [
        "---\ntitle: Export as CSV\nlabels: [a]\n---\n\n# Other\n",
        '---\r\nid: 7\r\nTitle: "Export as CSV"\r\n---\r\nBody',
        "---\ntitle: >-\n  Export as\n  CSV\n---\nBody",
        "---\nid: 7\n---\n\n## Export as CSV ##\n\nBody",
        "+++\ntitle = 'Export as CSV'\n+++\nBody",
        "<!-- a template -->\n# Export as CSV\n\nBody",
        "Export as CSV\n===\n\nBody",
    ],
)
def test_the_title_of_a_document(text):
    assert title_of(text) == "Export as CSV"


def test_a_document_on_standard_input_keeps_all_its_text(folder):
    item = folder.json("add", "-", stdin="---\ntitle: Fix: the parser\nowner: me\n---\nBody\n")
    assert item["title"] == "Fix: the parser" and "owner: me" in folder.json("show", item["slug"])["draft"]


@pytest.mark.parametrize(
    "command",
    [
        "build",
        "build --yes",
        "fix",
        "analyze --yes",
        "edit --priority=high",
        "close",
        "add Other --depends-on",
        "merge",
        "sync",
    ],
)
def test_part_of_a_name_starts_and_changes_nothing(shop, command):
    shop.json("add", "Admin login")
    before = shop.read("BACKLOG.md"), shop.meta("admin-login")
    assert "admin-login" in shop.error(*command.split(), "login")["fix"]
    assert (shop.read("BACKLOG.md"), shop.meta("admin-login")) == before and shop.json("status")["state"] == "idle"


def test_part_of_a_name_is_shown_confirmed_or_added(shop):
    shop.json("add", "Admin login")
    assert shop.json("show", "login")["slug"] == "admin-login"
    assert shop.at_terminal("edit", "login", "--priority=high", answers=[("Take admin-login", "\r")])[0] == 0
    assert shop.meta("admin-login")["priority"] == "high"
    assert shop.json("build", "login", "--add")["item"] == "login"
