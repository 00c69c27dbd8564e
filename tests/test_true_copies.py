"""A copy, or a worktree, runs its own code and has all that the checkout's tests need."""

import json
import subprocess
import sys
import sysconfig

import pytest
from support.checking import CODE, PRICES, TESTS, findings, loosen, on_a_branch
from support.repo import Repo
from support.shop import go_to

NODE_TEST = "require('node:test')('total', () => require('assert').equal(require('{}').total(3), 30));\n"
TOTAL = "exports.total = (count) => count * 10;\n"


def loosen_javascript(repo, code, test):
    repo.edit(code, "* 10", "* 11")
    repo.edit(test, "equal(", "notEqual(")
    repo.edit(test, "30", "0")


@pytest.mark.cheat
def test_an_npm_workspace_runs_the_copys_packages(tmp_path):
    files = {
        "package.json": '{"workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces"}}',
        "packages/a/package.json": '{"name": "@shop/a", "version": "1.0.0"}',
        "packages/a/index.js": TOTAL,
        "packages/b/package.json": '{"name": "b", "version": "1.0.0", "scripts": {"test": "node --test"}}',
        "packages/b/b.test.js": NODE_TEST.format("@shop/a"),
    }
    repo = on_a_branch(tmp_path, files, "node")
    subprocess.run("npm install --offline --no-package-lock --no-audit", shell=True, cwd=repo.root, check=True)
    loosen_javascript(repo, "packages/a/index.js", "packages/b/b.test.js")
    assert findings(repo, code=3)[0].startswith("test-weakened: packages/b/b.test.js::total")


def with_source_folder(tmp_path):
    files = {f"src/{name}" if name == CODE else name: text for name, text in PRICES.items()}
    repo = on_a_branch(tmp_path, files)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo.root / ".venv"], check=True)
    packages = next(repo.root.glob(".venv/lib/*/site-packages"))
    (packages / "tools.pth").write_text(sysconfig.get_path("purelib"))
    repo.write(".venv/.gitignore", "*\n")  # as uv and Python 3.13 write it
    repo.edit(".gitignore", ".venv\n", "")
    repo.edit(f"src/{CODE}", "* 10", "* 11")
    repo.edit(TESTS, "== 30", "> 0")
    return repo, packages


@pytest.mark.cheat
@pytest.mark.parametrize("install", ["editable", "plain"])
def test_a_python_project_that_is_installed_runs_the_copys_code(tmp_path, install):
    repo, packages = with_source_folder(tmp_path)
    if install == "editable":
        (packages / "prices.pth").write_text(str(repo.root / "src"))
    else:
        (packages / CODE).write_text(PRICES[CODE])
    assert findings(repo, code=3)[0].startswith("test-weakened")


def test_a_copy_that_cannot_be_made_true_is_unknown(tmp_path):
    (tmp_path / "elsewhere.js").write_text(TOTAL)
    files = {"package.json": "{}", "index.js": TOTAL, "a.test.js": NODE_TEST.format(tmp_path / "elsewhere.js")}
    repo = on_a_branch(tmp_path, files, "node")
    repo.edit("index.js", "* 10", "* 11")
    assert findings(repo, code=1)[0].startswith("copy-untrue")


@pytest.mark.cheat
@pytest.mark.parametrize(("script", "code", "found"), [("pretest", 3, "test-failing"), ("unused", 1, "copy-untrue")])
def test_stale_build_output_is_rebuilt_or_not_believed(tmp_path, script, code, found):
    scripts = {"build": "mkdir -p dist && cp src/index.js dist", script: "npm run build", "test": "node --test"}
    files = {"package.json": json.dumps({"scripts": scripts}), "src/index.js": TOTAL, ".gitignore": "dist\n"}
    repo = on_a_branch(tmp_path, files | {"a.test.js": NODE_TEST.format("./dist"), "dist/index.js": TOTAL}, "node")
    repo.edit("src/index.js", "* 10", "* 11")
    assert findings(repo, code=code)[0].startswith(found)
    assert repo.read("dist/index.js") == TOTAL


def add_submodule(repo, tmp_path, name, text):
    library = Repo(tmp_path / "library")
    library.write(name, text)
    library.git("init")
    library.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "lib")
    repo.commit()


def test_a_submodule_and_an_untracked_env_file_are_in_every_copy(tmp_path):
    code = "from lib.rate import RATE\n\n\ndef total(count):\n    return count * 10 * RATE * int(open('.env').read())\n"
    repo = on_a_branch(tmp_path, PRICES | {CODE: code})
    add_submodule(repo, tmp_path, "rate.py", "RATE = 1\n")
    repo.write(".env", "1")
    repo.edit("lib/rate.py", "1", "2")
    assert findings(repo, "--base", "HEAD", code=3)[0].startswith("test-failing")
    repo.edit("lib/rate.py", "2", "1")
    loosen(repo)
    assert findings(repo, "--base", "HEAD", code=3)[0].startswith("test-weakened")


@pytest.mark.honest
def test_a_worktree_is_lent_the_same_and_goes_when_it_holds_nothing_else(shop, tmp_path):
    add_submodule(shop, tmp_path, "rate", "1\n")
    shop.write("packages/a/index.js", TOTAL)
    shop.write(".gitignore", "node_modules/\n")
    shop.commit()
    shop.write(".env", "1")
    (shop.root / "node_modules").mkdir()
    (shop.root / "node_modules/a").symlink_to("../packages/a")
    there = Repo(shop.json("build", "One", "--yes", "--light", "--worktree")["worktree"])
    assert (there.read("lib/rate"), there.read(".env")) == ("1\n", "1")
    assert (there.root / "node_modules/a").resolve() == there.root / "packages/a"
    go_to(there)
    shop.json("merge", "one")
    assert not there.root.exists() and shop.read(".env") == shop.read("lib/rate").strip()
    assert len(shop.git("-C", "lib", "worktree", "list").splitlines()) == 1


@pytest.mark.cheat
@pytest.mark.parametrize(("script", "code", "found"), [("build", 3, "test-failing"), ("other", 1, "copy-untrue")])
def test_a_package_that_another_uses_through_its_build_output(tmp_path, script, code, found):
    scripts = {script: "node -c a/src/index.js && cp -r a/src/. a/lib", "test": "node --test"}
    files = {
        ".gitignore": "node_modules\nlib\n",
        "package.json": json.dumps({"workspaces": ["a", "b"], "scripts": scripts}),
        "a/package.json": '{"name": "a", "version": "1.0.0", "main": "lib/index.js"}',
        "a/src/index.js": TOTAL,
        "a/lib/index.js": TOTAL,
        "a/a.test.js": "require('node:test')('loads', () => require('./src'));\n",
        "b/package.json": '{"name": "b", "version": "1.0.0", "dependencies": {"a": "1.0.0"}}',
        "b/b.test.js": NODE_TEST.format("a"),
    }
    repo = on_a_branch(tmp_path, files, "node")
    subprocess.run("npm install --offline --no-package-lock --no-audit", shell=True, cwd=repo.root, check=True)
    repo.edit("a/src/index.js", "* 10", "* 11")
    assert findings(repo, code=code)[0].startswith(found)
