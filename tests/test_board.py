"""The board, in real Chromium."""

import httpx
import pytest
from playwright.sync_api import expect
from support.board import CHROMIUM, chromium, serving
from support.repo import Repo
from support.sample import CODE, DEMO, DIR, HALF_DONE, REPEATS, SLUG, advance_to, do

from isdlc.project.content import PACKAGED

expect.set_options(timeout=15_000)


@pytest.fixture
def page():
    if not CHROMIUM:
        pytest.skip("chromium is not installed; .ci/run installs it")
    with chromium() as browser:
        page = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("request", lambda r: r.url.startswith(("http://127.0.0.1", "file:")) or faults.append(r.url))
        yield page
        assert faults == []


def test_it_is_live_and_can_be_searched_filtered_and_driven_by_keys(folder, page):
    with serving(folder.root) as url:
        page.goto(url)
        expect(page.get_by_text("Nothing here yet")).to_be_visible()
        folder.json("add", "Export", "--label", "api")
        folder.json("add", "Login", "--depends-on", "export")
        expect(page.locator(".raw .title")).to_have_text(["Export", "Login"])
        folder.json("analyze", "export")
        expect(page.locator(".partial .title")).to_have_text(["Export"])
        page.get_by_label("Any label").select_option("api")
        expect(page.locator(".title")).to_have_text(["Export"])
        page.get_by_label("Any label").select_option("")
        page.locator("main").click(position={"x": 5, "y": 5})
        page.keyboard.type("/log")
        expect(page.locator(".title")).to_have_text(["Login"])
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page.locator(".panel", has_text="Depends on")).to_contain_text("Export partly analyzed")
        page.reload()
        expect(page.locator("article > h1")).to_have_text("Login")
        page.keyboard.press("Escape")
        expect(page.locator("#card-login")).to_be_focused()
        light = page.evaluate("getComputedStyle(document.body).backgroundColor")
        page.locator("#theme").click()
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    expect(page.get_by_text("Not connected")).to_be_visible()


def test_a_build_in_another_worktree_shows_its_proof_its_blockers_and_what_waits(repo, page):
    there = Repo(repo.json("build", SLUG, "--worktree")["worktree"])
    advance_to(there, "06")
    there.write(CODE, HALF_DONE)
    there.write("tests/extra.py", "x = 1\n")
    for code in (3, 3, 4):
        there.json("advance", code=code)
    with serving(repo.root) as url:
        page.set_viewport_size({"width": 375, "height": 700})
        page.goto(url)
        page.locator(".errand button").click()
        assert page.evaluate("navigator.clipboard.readText()") == f"cd '{there.root}' && isdlc approve"
        page.locator(".building .card").click()
        expect(page.locator(".alert")).to_contain_text(REPEATS)
        expect(page.locator(".panel", has_text="Criterion and test").locator(".mark")).to_have_text(
            ["● seen"] * 3 + ["○ not seen"]
        )
        expect(page.locator("tr", has_text="tests/extra.py")).to_contain_text("not plannedadded")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        there.at_terminal("approve")
        advance_to(there)
        expect(page.locator(".errand")).to_contain_text(f"isdlc merge {SLUG}")


def test_stale_analyses_and_a_monorepos_projects(folder, page):
    for name, text in DEMO["project"].items():
        folder.write(f"api/{name}", text)
    folder.write("web/pyproject.toml", "")
    folder.json("project", "scan")
    folder.json("add", "Logo", "--project", "web")
    api = Repo(folder.root / "api")
    api.json("analyze", DEMO["request"], "--yes")
    for phase in ("01", "02"):
        do(api, phase)
        api.json("analyze", SLUG, "--continue")
    with serving(folder.root) as url:
        page.goto(url)
        expect(page.locator(".card .tag")).to_have_text(["web", "api"])
        api.append(CODE, "# edited\n")
        expect(page.locator(".errand")).to_contain_text(f"isdlc --project api analyze {SLUG}")


def test_the_export_opens_from_disk_and_text_stays_text(at, page, tmp_path):
    repo = at("done")
    attack = "<img src=x onerror=alert(1)></script>"
    repo.json(
        "add", attack, "--body", f"{attack}\n\n[go](javascript:alert(2)) ![](http://192.0.2.1/a.png)", "--label", attack
    )
    repo.json("board", "--export", str(tmp_path / "site"))
    page.goto((tmp_path / "site/index.html").as_uri())
    page.locator(".raw .card").click()
    expect(page.locator("article > h1")).to_have_text(attack)
    expect(page.locator(".artifact")).to_contain_text("[go](javascript:alert(2))")
    assert page.locator("main img, main a[href^='javascript']").count() == 0
    page.go_back()
    page.locator(".done .card").click()
    expect(page.locator(".timeline .passed")).to_have_count(9)
    assert repo.error("board", "--export", ".")["code"] == "ERR-BOARD-002"


def test_it_checks_the_host_and_serves_nothing_outside_the_items_folders(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/draft.md").write_text("## US-1: x\n- AC-1: the secret\n")
    (repo.root / DIR / "requirements-spec.md").symlink_to(tmp_path / "outside/draft.md")
    (repo.root / DIR / "linked").symlink_to(tmp_path / "outside")
    (repo.root / "docs/requirements/whole").symlink_to(tmp_path / "outside")
    with serving(repo.root) as url, httpx.Client(base_url=url, trust_env=False) as client:
        assert "default-src 'none'" in client.get("/").headers["content-security-policy"]
        assert client.get("/data", headers={"host": "evil.invalid"}).status_code == 400
        assert client.post("/data").status_code == 405
        assert {client.get(path).status_code for path in ("/BACKLOG.md", "/%2e%2e/x", "/data?item=../../x")} == {404}
        for key in (SLUG, "whole"):
            assert "secret" not in client.get("/data", params={"item": key}).raise_for_status().text
    assert sum(file.stat().st_size for file in (PACKAGED / "board").iterdir()) < 150_000


def test_the_terminal_fits_80_columns_and_honours_no_color(repo):
    repo.json("add", "A title that goes on " * 9, "--label", "one,two")
    coloured, plain = (repo.at_terminal("list", env=env)[1] for env in ({}, {"NO_COLOR": "1"}))
    assert "\x1b[" in coloured and "\x1b" not in plain + repo.run("list").stdout
    assert max(map(len, plain.splitlines())) <= 80 and "…  (one, two)" in plain
