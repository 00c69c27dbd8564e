"""`add`, `list` and `show`, on files as people keep them."""

import json
import subprocess

import pytest
from support.repo import ISDLC

LINK = " -> [requirements](docs/requirements/{}/)"


def titles(folder, *options):
    return [item["title"] for item in folder.json("list", *options)["items"]]


def test_add_makes_a_line_a_draft_and_a_meta_and_nothing_else(folder):
    item = folder.json("add", "Add payment processing")
    assert (
        item.items()
        >= {
            "slug": "add-payment-processing",
            "number": "1.1",
            "title": "Add payment processing",
            "status": "raw",
            "source": "manual",
            "source_id": None,
            "phases_completed": [],
        }.items()
    )
    line = "- 1.1 [ ] Add payment processing" + LINK.format(item["slug"])
    assert folder.read("BACKLOG.md") == f"# Backlog\n\n## Open\n\n{line}\n\n## Completed\n"
    assert folder.meta(item["slug"])["codebase_hash"] == "unknown"
    assert not folder.exists(".isdlc/state.json")


def test_titles_in_any_script_get_distinct_readable_folders(folder):
    long = "Let administrators export the whole audit trail as a "
    typed = [
        "导出报表",
        "Сброс пароля",
        "Größe ändern",
        "C++ support",
        "C# support",
        long + "PDF",
        long + "CSV",
        "???",
        "CON",
    ]
    slugs = [folder.json("add", title)["slug"] for title in typed]
    assert slugs[:5] == ["dao-chu-bao-biao", "sbros-parolya", "grosse-andern", "cpp-support", "c-sharp-support"]
    assert len(set(slugs)) == len(typed) and max(map(len, slugs)) <= 50 and "con" not in slugs
    assert [folder.json("show", title)["slug"] for title in typed] == slugs


def test_a_duplicate_is_a_question_and_notes_and_progress_survive(folder):
    folder.json("analyze", "Export", "--add")
    folder.append("docs/requirements/export/draft.md", "My own note.\n")
    error = folder.error("add", "export")
    assert error["code"] == "ERR-ADD-001" and all(word in error["fix"] for word in ("--update", "--rename", "cancel"))
    assert folder.json("add", "Export\nAs CSV too.", "--update")["status"] == "partial"
    assert all(text in folder.read("docs/requirements/export/draft.md") for text in ("My own note.", "As CSV too."))
    folder.json("add", "Export", "--rename", "Export again")
    assert titles(folder) == ["Export", "Export again"]


def test_questions_are_menus_at_a_terminal(folder):
    folder.json("add", "Admin login")
    down = "\x1b[B"
    assert (
        folder.at_terminal("add", "Admin login", answers=[("Cancel", down + "\r"), ("Which?", "User login\r")])[0] == 0
    )
    assert folder.at_terminal("add", "Admin login", answers=[("Cancel", down * 2 + "\r")])[0] == 1
    assert titles(folder) == ["Admin login", "User login"]
    assert "isdlc analyze user-login" in folder.at_terminal("show", "login", answers=[("Cancel", down + "\r")])[1]
    assert "# Phase 01" in folder.at_terminal("analyze", "Dark mode", "--agent", "none", answers=[("Cancel", "\r")])[1]


def test_later_lines_go_to_the_draft_only(folder):
    text = "Fix menu\n## Completed\n- 4.2 [x] Other"
    folder.json("add", text)
    assert titles(folder, "--all") == ["Fix menu"]
    assert folder.read("BACKLOG.md").count("## Completed") == 1
    assert text in folder.read("docs/requirements/fix-menu/draft.md")


@pytest.mark.parametrize(
    ("args", "code"),
    [
        (("add", ""), "ERR-ADD-004"),
        (("add", " \x1b\n"), "ERR-ADD-004"),
        (("add", "x" * 100_000), "ERR-ADD-007"),
        (("show", "../other"), "ERR-RESOLVE-001"),
        (("show", ""), "ERR-RESOLVE-001"),
        (("analyze", "../other", "--yes"), "ERR-RESOLVE-001"),
    ],
)
def test_bad_input_is_refused(folder, args, code):
    assert folder.error(*args)["code"] == code
    assert not folder.exists("BACKLOG.md")


NEW = "1.2 [ ] New" + LINK.format("new")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("\ufeff## Open\r\n- 1.1 [ ] Export\r\n", "{all}- {new}\r\n"),
        ("## Open\n* 1.1 [ ] Export  ", "{all}\n* {new}\n"),
        ("## 🟡 Open\n- 1.1 [ ] Export\n  a note\n\n  another\n", "{all}- {new}\n"),
        ("## open\n\n- 1.1 [ ] Export\n", "{all}- {new}\n"),
        ("Open\n----\n- 1.1 [ ] Export\n", "{all}- {new}\n"),
        ("## Open Questions\n- 1.1 [ ] Export\n", "{all}\n## Open\n\n- {new}\n"),
        (
            "## Open\n- 1.1 [ ] Export\n\n### Later\n- [ ] Maybe\n",
            "## Open\n- 1.1 [ ] Export\n- {new}\n\n### Later\n- [ ] Maybe\n",
        ),
        ("## Completed\n- 1.1 [X] Export\n", "## Open\n\n- {new}\n\n{all}"),
        ("```\n## Open\n- 9.9 [ ] Sample\n```\n- 1.1 [ ] Export\n", "{all}\n## Open\n\n- {new}\n"),
        ("## Open\n<!--\n## Completed\n- 9.9 [ ] Sample\n-->\n- 1.1 [ ] Export\n", "{all}- {new}\n"),
    ],
)
def test_add_changes_only_the_bytes_it_must(folder, before, after):
    folder.write("BACKLOG.md", before)
    folder.json("add", "New")
    assert folder.read("BACKLOG.md") == after.format(all=before, new=NEW)
    assert {"Export", "New"} <= set(titles(folder, "--all")) and "Sample" not in titles(folder, "--all")


def test_a_finished_phase_changes_the_marker_alone(folder):
    before = "## Open\n* 1.1 [X] Old  \n* 1.2 [ ] Export  "
    folder.write("BACKLOG.md", before)
    folder.json("analyze", "1.2")
    assert folder.read("BACKLOG.md") == before.replace("[ ]", "[~]")
    assert folder.json("show", "1.2")["slug"] == "export"


@pytest.mark.parametrize("before", ["# Plans\n\n## Search\n\nSoon.\n", "| Idea | Who |\n|---|---|\n| Search | me |\n"])
def test_a_backlog_without_checkboxes_is_kept_and_list_says_so(folder, before):
    folder.write("BACKLOG.md", before)
    folder.json("add", "New")
    assert folder.read("BACKLOG.md").startswith(before + "\n## Open\n")
    assert "No items were read" in folder.run("list").stdout


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("## Open\n".encode("utf-16"), "UTF-16"),
        ("## Open\n".encode("utf-16-le"), "UTF-16"),
        (b"## Open\n<<<<<<< HEAD\n- 1.1 [ ] A\n=======\n- 1.1 [ ] B\n>>>>>>> other\n", "conflict markers at line 2"),
        (b"# Backlog\n```\nnever closed\n", "never closed"),
    ],
)
def test_an_unreadable_backlog_is_named_and_untouched(folder, content, cause):
    folder.write("BACKLOG.md", content)
    assert cause in folder.error("add", "New")["message"]
    assert (folder.root / "BACKLOG.md").read_bytes() == content
    assert not folder.exists("docs")


def test_hand_made_items_are_listed_and_adopted(folder):
    folder.write("BACKLOG.md", "## Open\n- [ ] Typed by hand\n  - [ ] a step of it\n- [ ] Typed, by hand!\n")
    folder.write("docs/requirements/lonely/notes.md", "mine")
    assert [item["slug"] for item in folder.json("list")["items"]] == [None, None, "lonely"]
    for query in ("Typed, by hand!", "Typed by hand", "lonely"):
        folder.json("analyze", query)
    items = folder.json("list")["items"]
    assert [(i["slug"], i["status"]) for i in items] == [
        ("typed-by-hand-2", "partial"),
        ("typed-by-hand", "partial"),
        ("lonely", "partial"),
    ]
    assert "- [ ] a step of it" in folder.read("docs/requirements/typed-by-hand-2/draft.md")


def test_each_marker_goes_to_its_own_line(folder):
    folder.write(
        "BACKLOG.md",
        "## Open\n- 1.1 [x] Research notes\n- 1.2 [ ] login-rate-limit\n- 1.3 [ ] Login\n- 1.4 [ ] search\n",
    )
    folder.json("analyze", "login")
    folder.json("analyze", "search")
    assert [item["status"] for item in folder.json("list", "--all")["items"]] == ["done", "raw", "partial", "partial"]
    assert folder.error("analyze", "1.1")["code"] == "ERR-ITEM-001"


def test_the_chain_never_guesses(folder):
    folder.write("BACKLOG.md", "## Open\n- 1.10 [ ] Ten\n- #42 [ ] Ticket\n")
    folder.write("docs/requirements/REQ-0007-old-style/draft.md", "")
    for title in ("admin-login", "user-login"):
        folder.json("add", title)
    assert folder.error("show", "1.1")["code"] == folder.error("show", "#4")["code"] == "ERR-RESOLVE-001"
    error = folder.error("show", "login")
    assert error["code"] == "ERR-RESOLVE-002" and "admin-login" in error["message"] and "user-login" in error["message"]
    assert {folder.json("show", query)["title"] for query in ("#42", "gh-42", "42", "TICK")} == {"Ticket"}
    assert {folder.json("show", query)["slug"] for query in ("old-style", "REQ-0007")} == {"REQ-0007-old-style"}
    assert "Did you mean admin-login?" in folder.error("show", "admn-logn")["fix"]


@pytest.mark.parametrize("broken", ['{"slug": "two",}', "[]", ""])
def test_a_broken_meta_is_named_and_never_overwritten(folder, broken):
    for title in ("One", "Two", "Three"):
        folder.json("add", title)
    folder.write("docs/requirements/two/meta.json", broken)
    listed = folder.json("list")
    assert len(listed["items"]) == 3 and "two/meta.json" in listed["notes"][0]
    for args in (("show", "two"), ("analyze", "two"), ("add", "Two", "--update")):
        assert folder.error(*args)["code"] == "ERR-META-002"
    assert folder.read("docs/requirements/two/meta.json") == broken


FIVE = ["00-quick-scan", "01-requirements", "02-impact-analysis", "03-architecture", "04-design"]


@pytest.mark.parametrize(
    ("meta", "status", "phases"),
    [
        ({"phase_a_completed": True}, "analyzed", FIVE),
        ({"phase_a_completed": False}, "raw", []),
        ({"source": "manual"}, "raw", []),
        ({"analysis_status": "complete", "source_id": 42}, "analyzed", []),
        ({"analysis_status": "analyzed", "phases_completed": FIVE[:1] * 5}, "partial", FIVE[:1]),
        ({"phases_completed": "all", "build": 3}, "raw", []),
    ],
)
def test_meta_is_migrated_as_it_is_read(folder, meta, status, phases):
    folder.write("docs/requirements/old/meta.json", json.dumps(meta))
    item = folder.json("show", "old")
    assert (item["status"], item["phases_completed"]) == (status, phases)
    assert folder.meta("old") == meta


def test_a_write_keeps_unknown_keys_and_types(folder):
    meta = {"analysis_status": "complete", "source_id": 42, "mine": {"deep": [1.5, None, "é"]}}
    folder.write("docs/requirements/old/meta.json", json.dumps(meta))
    folder.json("analyze", "old")
    assert folder.meta("old").items() >= meta.items()


def test_twenty_adds_at_once_lose_nothing(folder):
    folder.write("BACKLOG.md", "## Open\n" + "".join(f"- 1.{n} [ ] Old {n}\n" for n in range(1, 201)))
    adds = [
        subprocess.Popen([*ISDLC, "add", f"New {n}"], cwd=folder.root, stdout=subprocess.DEVNULL) for n in range(20)
    ]
    assert [add.wait() for add in adds] == [0] * 20
    assert len({item["number"] for item in folder.json("list")["items"]}) == 220


def test_add_from_a_subfolder_finds_the_one_backlog(folder):
    folder.git("init")
    folder.write("src/ui/app.js", "")
    folder.json("add", "New", cwd="src/ui")
    assert titles(folder) == ["New"]
    assert ".isdlc" not in folder.git("status", "--porcelain")


def test_text_stays_text(folder):
    title = "it's $(touch x) \x1b[2J<!-- [a](docs/requirements/other/)"
    slug = folder.json("add", title)["slug"]
    assert folder.json("show", slug)["title"] == title
    assert "\x1b" not in folder.run("list").stdout + folder.run("show", slug).stdout + folder.read("BACKLOG.md")
    assert r"\<!-- [a\](" in folder.read("BACKLOG.md")
