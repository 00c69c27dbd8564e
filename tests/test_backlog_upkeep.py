"""Filters, planning, editing, archiving and doctor."""

import os
import subprocess

from support.killing import kill_at_write


def slugs(folder, *options):
    return [item["slug"] for item in folder.json("list", *options)["items"]]


def test_filters_and_search(folder):
    folder.json("add", "Export", "--label", "api,Data", "--priority", "High", "--body", "Needs a spreadsheet.")
    folder.json("add", "Login", "--label", "api")
    folder.json("analyze", "Theme", "--add")
    folder.json("close", "login")
    assert slugs(folder) == ["export", "theme"]
    assert slugs(folder, "--label", "api", "--all") == ["export", "login"]
    assert slugs(folder, "--label", "data") == slugs(folder, "--priority", "high") == ["export"]
    assert slugs(folder, "SPREADSHEET", "exp") == ["export"]
    assert slugs(folder, "--status", "done", "--status", "partial") == ["login", "theme"]
    assert slugs(folder, "--source", "jira") == []
    assert "1.1 [ ] Export  (high, api, Data)" in folder.run("list").stdout


def test_a_body_comes_from_a_file_or_standard_input(folder):
    folder.write("body.txt", "\ufeffFrom a file\r\n")
    folder.json("add", "One", "--body-file", "body.txt")
    folder.json("add", "Two", "--body-file", "-", stdin="From a pipe")
    folder.json("add", "-", stdin="Three\nAll piped")
    drafts = [folder.json("show", slug)["draft"] for slug in ("one", "two", "three")]
    assert drafts == ["# One\n\nFrom a file\n", "# Two\n\nFrom a pipe\n", "# Three\n\nThree\nAll piped\n"]
    assert "title is over" in folder.error("add", "-", stdin="x" * 1_000_000)["message"]
    assert "nowhere" in folder.error("add", "Four", "--body-file", "nowhere")["message"]


def test_dependencies_order_the_ready_list_and_refuse_cycles(folder):
    folder.write("BACKLOG.md", "## Open\n- [ ] Schema\n")
    folder.json("add", "API", "--depends-on", "schema")
    folder.json("add", "UI", "--depends-on", "api")
    folder.json("add", "Logo", "--priority", "high")
    assert slugs(folder, "--ready") == ["logo", "schema"]
    assert "schema -> ui -> api -> schema" in folder.error("edit", "schema", "--depends-on", "ui")["message"]
    assert folder.error("edit", "ui", "--depends-on", "ui")["code"] == "ERR-ITEM-002"
    assert folder.error("add", "Docs", "--depends-on", "ghost")["code"] == "ERR-RESOLVE-001"
    folder.json("close", "schema")
    folder.json("edit", "ui", "--independent-of", "api", "--priority", "low")
    assert slugs(folder, "--ready") == ["logo", "api", "ui"]


def test_edit_keeps_the_folder_and_the_rest_of_the_line(folder):
    folder.write("BACKLOG.md", "* [ ] #7 Export [github: GH-7]  \r\n")
    item = folder.json("edit", "#7", "--title", "Export <b>", "--note", "Soon.", "--label", "a", "--label", "b")
    assert (item["slug"], item["title"], item["source_id"]) == ("export", "Export <b>", "GH-7")
    link = " -> [requirements](docs/requirements/export/)"
    assert folder.read("BACKLOG.md") == f"* [ ] #7 Export \\<b> [github: GH-7]{link}  \r\n"
    assert folder.json("show", "export")["draft"] == "# Export \\<b>\n\nSoon.\n"
    assert folder.json("edit", "export", "--body", "Later.", "--unlabel", "A")["labels"] == ["b"]
    assert folder.json("show", "export")["draft"].endswith("b>\n\nLater.\n")
    folder.error("edit", "export", code=2)


def test_close_archive_and_reopen(folder):
    open_part = "## Open\n- 1.1 [ ] Keep\n"
    parent = "- 1.3 [x] Parent\n  - 1.4 [ ] Child\n"
    folder.write(
        "BACKLOG.md",
        f"{open_part}- 1.2 [ ] Old\n  a note\n\n  - [ ] step\n{parent}\n## Completed\n\n### May\n- [x] Older",
    )
    assert folder.json("close", "1.2")["status"] == "done"
    assert [item["title"] for item in folder.json("archive")["items"]] == ["Old"]
    moved = "- 1.2 [x] Old\n  a note\n\n  - [ ] step\n"
    assert folder.read("BACKLOG.md") == f"{open_part}{parent}\n## Completed\n\n{moved}\n### May\n- [x] Older"
    assert folder.json("archive")["items"] == []
    assert folder.json("reopen", "1.2")["status"] == "raw"
    assert folder.read("BACKLOG.md").startswith(open_part + parent + moved.replace("[x]", "[ ]"))


def test_reopening_brings_back_the_progress(folder):
    folder.json("analyze", "Theme", "--add")
    folder.json("close", "theme")
    assert folder.json("reopen", "theme")["status"] == "partial"
    assert "[~]" in folder.read("BACKLOG.md")


def test_a_near_duplicate_is_added_with_a_warning(folder):
    folder.json("add", "Export reports as CSV")
    assert "export-reports-as-csv" in folder.json("add", "Export report as a CSV")["notes"][0]
    assert folder.json("add", "Export the logo")["notes"] == []


def test_doctor_finds_and_mends_what_disagrees(folder):
    for title in ("One", "Two", "Three"):
        folder.json("add", title)
    assert folder.json("doctor")["problems"] == []
    folder.edit("BACKLOG.md", "1.2", "1.1")
    folder.edit("BACKLOG.md", "1.3 [ ]", "1.3 [A]")
    folder.write("docs/requirements/lonely/draft.md", "mine")
    assert all(slug in folder.error("show", "1.1")["message"] for slug in ("one", "two"))
    before = folder.read("BACKLOG.md")
    assert len(folder.json("doctor", code=1)["problems"]) == 3
    assert folder.read("BACKLOG.md") == before
    assert len(folder.json("doctor", "--fix")["fixed"]) == 3
    assert [item["number"] for item in folder.json("list")["items"]] == ["1.1", "1.4", "1.3", "1.5"]
    assert "[A]" not in folder.read("BACKLOG.md")


def test_doctor_names_what_it_cannot_mend(folder):
    folder.write(
        "BACKLOG.md", "- [ ] Gone -> [requirements](docs/requirements/gone/)\n- [ ] A\n- [ ] B\n- [A] C\n- [ ] D\n"
    )
    folder.write("docs/requirements/a/meta.json", '{"depends_on": ["b", "ghost"]}')
    folder.write("docs/requirements/b/meta.json", '{"depends_on": ["a"]}')
    folder.write("docs/requirements/c/meta.json", '{"analysis_status": "analyzed"}')
    folder.write("docs/requirements/d/meta.json", "[]")
    found = " ".join(problem["message"] for problem in folder.json("doctor", "--fix", code=1)["problems"])
    assert all(part in found for part in ("links to gone", "a -> b -> a", "ghost", "no phases", "d/meta.json"))


def test_a_writer_killed_at_any_write_leaves_no_torn_file_and_no_stuck_lock(folder):
    folder.json("add", "First")
    for point in range(1, 50):
        killed = kill_at_write(folder, point, "add", f"Item {point}")
        assert "first" in slugs(folder) and folder.json("list")["notes"] == []
        assert folder.json("add", f"Item {point}", "--update")["number"] == f"1.{point + 1}"
        if not killed:
            break
    assert point > 3 and folder.json("doctor")["problems"] == []


def test_a_large_backlog_lists_from_a_cache_that_is_never_stale(folder):
    for number in range(400):
        folder.write(f"docs/requirements/i{number}/meta.json", '{"priority": "low"}')
    assert len(slugs(folder, "--priority", "low")) == 400 and list(folder.root.glob(".isdlc/cache/summaries-*"))
    folder.write("docs/requirements/i7/meta.json", '{"priority": "top"}')
    folder.write("docs/requirements/i8/meta.json", "{")
    listed = folder.json("list", "--priority", "low")
    assert len(listed["items"]) == 398 and "i8/meta.json" in listed["notes"][0]
    folder.write("BACKLOG.md", "- 1.1 [ ] Retitled by hand -> [requirements](docs/requirements/i9/)\n")
    assert folder.json("list")["items"][0]["title"] == "Retitled by hand"
    for damage in (b"", b"\xff junk", b"N"):
        next(folder.root.glob(".isdlc/cache/summaries-*")).write_bytes(damage)
        assert len(slugs(folder, "--priority", "low")) == 398


def test_a_ticket_is_found_in_a_large_backlog_after_it_has_moved(folder):
    for number in range(400):
        folder.write(f"docs/requirements/i{number}/meta.json", f'{{"source_id": "GH-{number}"}}')
    assert folder.json("show", "#7")["slug"] == "i7" and list(folder.root.glob(".isdlc/cache/metas-*"))
    folder.write("docs/requirements/i7/meta.json", '{"source_id": "GH-900"}')
    assert folder.json("show", "#900")["slug"] == "i7"


def test_bash_completes_items(folder):
    folder.json("add", "Dark mode")
    script = """eval "$(isdlc completion bash)"; COMP_LINE='isdlc build da'; COMP_POINT=14; COMP_TYPE=9
    _python_argcomplete isdlc 2>/dev/null; echo "${COMPREPLY[@]}" """
    done = subprocess.run(["bash", "-c", script], cwd=folder.root, env=os.environ, capture_output=True, text=True)
    assert done.stdout.split() == ["dark-mode"]


def test_a_backlog_in_another_letter_case_is_not_shadowed(folder):
    folder.write("Backlog.md", "- [ ] Mine\n")
    if not folder.exists("BACKLOG.md"):  # which it does where the file system ignores case
        assert "Backlog.md" in folder.error("add", "New")["message"]


def test_an_item_that_no_break_spaces_hide_is_named(folder):
    folder.write("BACKLOG.md", "## Open\n\n-\xa01.1\xa0[\xa0]\xa0Pasted\n- [ ] Ten\xa0km\n")
    answer = folder.json("list")
    assert len(answer["items"]) == 1 and "at line 3." in answer["notes"][0]
