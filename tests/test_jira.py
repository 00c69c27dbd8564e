"""Jira Cloud and Data Center over real HTTP, on loopback."""

import pytest
from support.tracker_servers import TOKEN, Jira

from isdlc.trackers.adf import to_markdown


@pytest.fixture(params=["cloud", "data center"])
def jira(request, folder, monkeypatch):
    server = Jira(cloud=request.param == "cloud")
    server.site = server.url + ("" if server.cloud else "/jira")
    folder.write(
        ".isdlc/config.toml", f"[jira]\nurl = '{server.site}'\nprojects = ['PROJ']\n" + "cloud = true\n" * server.cloud
    )
    monkeypatch.setenv("JIRA_API_TOKEN", TOKEN)
    monkeypatch.setenv("JIRA_EMAIL", "me@example.invalid")
    yield server
    server.stop()


def node(kind, *content, **attrs):
    return {"type": kind, "content": list(content), "attrs": attrs}


def text(words):
    return {"type": "text", "text": words}


def document(*content):
    return {"type": "doc", "version": 1, "content": list(content)}


def test_a_key_or_url_fetches_the_ticket(folder, jira):
    description = document(node("paragraph", text("It fails"))) if jira.cloud else "It fails"
    jira.issue("PROJ-1250", "Crash", description=description, labels=["ui"], issuetype={"name": "Bug"})
    assert folder.json("add", "proj-1250")["source_id"] == "PROJ-1250"
    item = folder.json("show", "PROJ-1250")
    assert (item["title"], item["source"], item["labels"], item["type"]) == ("Crash", "jira", ["ui"], "bug")
    assert "> It fails" in item["draft"]
    assert folder.error("add", f"{jira.site}/browse/PROJ-1250")["code"] == "ERR-ADD-001"
    assert folder.error("add", "PROJ-9")["code"] == "ERR-TRACKER-002"
    assert folder.json("add", "OTHER-8")["source"] == "manual"


def test_with_no_site_a_key_is_added_with_its_source(folder):
    item = folder.json("add", "PROJ-1250")
    assert (item["source"], item["source_id"]) == ("jira", "PROJ-1250") and "No Jira site" in item["notes"][0]
    assert folder.json("add", "UTF-8")["source"] == "manual"


def test_import_pages_and_never_duplicates(folder, jira):
    for number in range(5):
        jira.issue(f"PROJ-{number}", f"Ticket {number}")
    jira.next_replies = [None, None, (429, {}, {"retry-after": 0})]
    assert len(folder.json("import", "jira", 'summary ~ "a&b"')["added"]) == 5
    assert jira.seen[1].query["jql"] == 'summary ~ "a&b"'
    assert folder.json("import", "jira") == {"added": [], "already_there": 5}


def test_a_bad_token_is_not_taken_for_an_empty_result_or_a_missing_ticket(folder, jira):
    jira.issue("PROJ-1", "Hidden")
    stale = {"JIRA_API_TOKEN": "expired"}
    assert "did not accept the token" in folder.error("import", "jira", env=stale)["message"]
    assert "did not accept the token" in folder.json("add", "PROJ-1", env=stale)["notes"][0]


def test_push_picks_the_finishing_transition_or_asks(folder, jira):
    for key in ("PROJ-1", "PROJ-2"):
        jira.issue(key, key.lower())
        folder.json("add", key)
    folder.json("close", "PROJ-1")
    assert folder.json("sync", "--push")["closed"] == ["PROJ-1"]
    jira.finishes.append("Rejected")
    folder.json("close", "PROJ-2")
    assert "--to" in folder.error("sync", "--push")["fix"]
    folder.json("sync", "--push", "--to", "rejected")
    assert [issue["fields"]["status"]["name"] for issue in jira.issues.values()] == ["Shipped", "Rejected"]


@pytest.mark.parametrize(("status", "transition"), [("Won't Do", ""), ("Abgelehnt", ""), ("Closed", "Won't Fix")])
def test_push_asks_before_the_only_way_to_finish_if_that_may_give_the_work_up(folder, jira, status, transition):
    jira.finishes, jira.transition_name = [status], transition
    jira.issue("PROJ-1", "Wanted")
    folder.json("add", "PROJ-1")
    folder.json("close", "PROJ-1")
    assert (transition or status) in folder.error("sync", "--push")["message"] and jira.writes() == []
    assert folder.json("sync", "--push", "--to", status)["closed"] == ["PROJ-1"]


def test_a_token_never_goes_over_plain_http_to_another_machine(folder):
    folder.write(".isdlc/config.toml", "[jira]\nurl = 'http://jira.invalid'\n")
    assert "https" in folder.error("add", "PROJ-1")["message"]


def test_rich_text_keeps_what_lives_in_attributes_and_in_unknown_nodes():
    inline = [
        node("mention", id="1", text="@ops"),
        node("inlineCard", url="https://example.invalid/a"),
        node("novel", text("inner")),
    ]
    task = node("taskList", node("taskItem", text("ship"), state="DONE", localId="b"), localId="a")
    blocks = [
        node("expand", node("paragraph", *inline), title="Details"),
        task,
        node("future", node("paragraph", text("deep"))),
    ]
    markdown = to_markdown(document(*blocks))
    assert [p for p in ("Details", "@ops", "example.invalid/a", "[x] ship", "deep", "inner") if p not in markdown] == []
