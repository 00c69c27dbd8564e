"""A commit holds the work and nothing else."""

import os
import sys

import pytest
from support import many
from support.repo import Repo
from support.sample import CONFIG
from support.shop import BRANCH, DIR, PRIVATE_KEY, TOKEN, begin, do, go_to, hook, in_history, plan, waive

from isdlc.project.secrets import has_secret_name, likely_secrets_in

STRAYS = {
    ".env.production": "A=1\n",
    "id_rsa": PRIVATE_KEY,
    ".npmrc": "x=1\n",
    "notes.txt": "mine\n",
    "scratch/try.py": "1\n",
    "dump.sql": "x" * 6_000_000,
    "tests/server.pem": "x\n",
    "tests/recorded.json": f'{{"auth": "{TOKEN}"}}',
    "tests/huge.bin": "x" * 6_000_000,
    f"{DIR}/customers.csv": "a,b\n",
}


@pytest.mark.parametrize("phase", ["01", "05", "06", "08"])
@pytest.mark.parametrize("staged", [False, True])
def test_stray_files_stay_on_disk_are_named_and_stop_nothing(shop_at, phase, staged):
    shop = shop_at(phase)
    for name, text in STRAYS.items():
        shop.write(name, text)
    if staged:
        shop.git("add", "--all")
    said = " ".join(go_to(shop)["notes"])
    assert not in_history(shop) & STRAYS.keys()
    assert [name for name, text in STRAYS.items() if name not in said or shop.read(name) != text] == []
    assert not [name for name in STRAYS if name in shop.read(f"{DIR}/report.md") + shop.read(f"{DIR}/evidence.json")]
    assert {"one.txt", "tests/one.sh", f"{DIR}/requirements-spec.md", "BACKLOG.md"} <= in_history(shop)


def test_a_file_that_the_tests_need_is_added_as_the_gate_says(shop_at):
    shop = shop_at("05")
    do(shop, "05")
    shop.write("tests/one.sh", "test -e one.txt && test -e data/rates.csv\n")
    shop.json("advance")
    do(shop, "06")
    shop.write("data/rates.csv", "1\n")
    refusal = shop.refused()
    assert "work-uncommitted" in refusal and "data/rates.csv" in refusal and f"{DIR}/impact-analysis.md" in refusal
    plan(shop, "data/")
    assert go_to(shop)["state"] == "done" and "data/rates.csv" in in_history(shop)


def test_a_test_that_needs_the_checkout_itself_is_not_failed_by_a_stray_file(shop):
    shop.write("tests/git.sh", "test -d .git\n")
    shop.commit()
    begin(shop, "06")
    shop.write("notes.txt", "mine\n")
    assert go_to(shop)["state"] == "done"


def test_a_moved_file_is_not_a_new_one(shop_at):
    shop = shop_at("06")
    (shop.root / "common.txt").rename(shop.root / "shared.txt")
    go_to(shop)
    assert "shared.txt" in shop.git("ls-files") and "common.txt" not in shop.git("ls-files")


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("deploy/id_ed25519", "x\n", "its name"),
        ("settings.py", f"TOKEN = '{TOKEN}'\n", "looks like a key"),
        ("app.ini", "db_password = Zq8LrT2mVx5KbN7cWd4YfH9s\n", "looks like a key"),
        ("common.txt", PRIVATE_KEY, "looks like a key"),
        ("model.bin", "x" * 5_000_001, "over 5 MB"),
        ("local/db.txt", "rows\n", "git ignored it"),
        ("mine.txt", "edited\n", "untracked, before the build"),
    ],
    ids=lambda value: value[:12],
)
def test_a_private_file_that_the_plan_names_needs_a_person(shop, name, text, why):
    shop.write(".gitignore", "local/\n")
    shop.commit()
    shop.write("local/db.txt", "rows\n")
    shop.write("mine.txt", "mine\n")
    begin(shop, "06")
    do(shop, "06")
    shop.write(".gitignore", "")
    shop.write(name, text)
    plan(shop, name)
    assert why in shop.refused()
    waive(shop)
    assert go_to(shop)["state"] == "done" and shop.git("show", f"HEAD:{name}") == text.strip()
    assert f"file-private for {name}" in shop.read(f"{DIR}/report.md")
    shop.json("merge", "one")


def test_a_file_that_is_no_longer_ignored_is_left_out(shop):
    shop.write(".gitignore", "*.sqlite3\n")
    shop.commit()
    shop.write("tests/dev.sqlite3", "rows")
    begin(shop, "06")
    shop.write(".gitignore", "")
    assert "tests/dev.sqlite3 (git ignored it" in " ".join(go_to(shop)["notes"])
    assert "tests/dev.sqlite3" not in in_history(shop)


def test_a_secret_in_the_items_own_documents_needs_a_person(shop_at):
    shop = shop_at("08")
    shop.append(f"{DIR}/draft.md", f"\nLog in with {TOKEN}\n")
    do(shop, "08")
    refusal = shop.refused()
    assert f"{DIR}/draft.md" in refusal and TOKEN not in refusal


@pytest.mark.parametrize(
    "name", ["notes.txt", ".env", "docs/requirements/other/customers.csv", f"{DIR}/customers.csv", "deleted/id_rsa"]
)
def test_what_a_commit_midway_swept_up_never_reaches_a_remote(shop_at, name):
    shop = shop_at("06")
    do(shop, "06")
    shop.write(name, "private\n")
    shop.commit()
    if name.startswith("deleted"):
        shop.remove(name)
        shop.commit()
    refusal = shop.refused()
    assert name in refusal
    shop.git(*refusal.split("`git ")[1].split("`")[0].split())
    assert go_to(shop)["state"] == "done" and name not in in_history(shop)
    assert name.startswith("deleted") or shop.read(name) == "private\n"


def test_a_hook_that_stages_everything_gets_nothing_private_in(shop_at):
    shop = shop_at("08")
    shop.write("id_rsa", PRIVATE_KEY)
    do(shop, "08")
    hook(shop, "pre-commit", "git add --all")
    assert "id_rsa" in shop.error("advance")["message"] and "id_rsa" not in in_history(shop)


@pytest.mark.parametrize("backlog_is_tracked", [False, True])
def test_other_items_stay_where_they_were(shop, backlog_is_tracked):
    shop.json("add", "One")
    if backlog_is_tracked:
        shop.commit()
    shop.json("add", "Private idea")
    shop.write("docs/requirements/private-idea/customers.csv", "a,b\n")
    shop.append("BACKLOG.md", "- [ ] Typed by hand\n")
    begin(shop)
    assert "idea" not in shop.git("log", "--patch", BRANCH) and "Typed" not in shop.git("log", "--patch", BRANCH)
    shop.git("switch", "trunk")
    shop.git("branch", "--delete", "--force", BRANCH)
    assert [item["title"] for item in shop.json("list")["items"]] == ["Private idea", "Typed by hand"]
    assert shop.read("docs/requirements/private-idea/customers.csv") == "a,b\n"


@pytest.mark.parametrize("swept_up", [False, True])
def test_the_set_up_is_never_only_on_a_branch(folder, swept_up):
    for name, text in (many.PROJECT | {"CLAUDE.md": "Be brief.\n"}).items():
        folder.write(name, text)
    folder.git("init")
    folder.commit()
    folder.write(CONFIG, many.SETTINGS)
    folder.json("init")
    begin(folder, "06")
    if swept_up:
        folder.commit()
    go_to(folder)
    folder.git("switch", "trunk")
    assert all(map(folder.exists, (CONFIG, "docs/isdlc/constitution.md", ".claude/skills/isdlc/SKILL.md")))
    assert "isdlc" in folder.read("CLAUDE.md") and f"finished on {BRANCH}" in folder.json("list")["notes"][0]
    assert "| yes | yes |" in folder.json("report", "One")["report"]
    folder.json("merge", "One")
    assert [item["status"] for item in folder.json("list", "--all")["items"]] == ["done"]


def test_work_beside_a_build_starts_from_its_base(shop_at):
    shop = shop_at("06")
    do(shop, "06")
    shop.commit()
    assert "--worktree" in shop.error("fix", "It crashes")["fix"]
    assert [item["slug"] for item in shop.json("list")["items"]] == ["one"]
    there = Repo(shop.json("build", "Two", "--add", "--light", "--worktree")["worktree"])
    go_to(there, item="two")
    assert not there.exists("one.txt") and shop.json("merge", "two")["branch"] == "trunk"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_file_names_that_are_not_utf8(shop):
    tracked, stray, added = (
        os.fsdecode(name) for name in (b"caf\xe9.txt", b"r\xe9sum\xe9.txt", b"tests/\xe9t\xe9.dat")
    )
    shop.write(tracked, "one\n")
    shop.commit()
    shop.write(stray, "mine\n")
    begin(shop, "06")
    shop.append(tracked, "more\n")
    shop.write(added, "data\n")
    shop.write(stray + "2", "mine\n")
    go_to(shop)
    shop.json("verify", "--base", "trunk")
    shop.json("board", "--export", "../site")
    shop.json("merge", "one")
    assert shop.git("diff", "--name-only", "trunk~", "trunk").count("351") == 3 and shop.exists(stray)


@pytest.mark.parametrize(
    "name",
    [
        ".env",
        "api/.env.local",
        "prod.env",
        "id_ecdsa",
        ".ssh/id_rsa_work",
        "tls.key",
        "secrets.yaml",
        ".aws/credentials",
    ],
)
def test_names_of_secrets(name):
    assert has_secret_name(name)


@pytest.mark.parametrize(
    "name", [".env.example", "id_rsa.pub", "id_generator.py", "secrets.py", "environment.ts", "keyboard.js", "key.go"]
)
def test_names_that_only_resemble_them(name):
    assert not has_secret_name(name)


@pytest.mark.parametrize(
    "text",
    [
        'if text.startswith("-----BEGIN RSA PRIVATE KEY-----"):',
        "token = os.environ['GITHUB_TOKEN']",
        "password = hash_password_with_sha256_and_salt(given)",
        'API_KEY = "your-api-key-goes-here-1234567890"',
        "postgres://app:postgres@localhost/app",
        "access_token_expiry_seconds = 3600",
        '"integrity": "sha512-Zq8LrT2mVx5KbN7cWd4YfH9sJp3GuA6eXo1i=="',
    ],
)
def test_code_that_only_speaks_of_secrets(text):
    assert likely_secrets_in(text) == set()
