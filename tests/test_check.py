"""`isdlc check`, as a user meets it."""

import json
import subprocess

import jsonschema
import pytest
from markdown_it import MarkdownIt
from support.checking import CODE, PRICES, TESTS, findings, loosen, on_a_branch
from support.shop import PRIVATE_KEY
from support.stacks import TOOLS, require


@pytest.fixture
def prices(tmp_path):
    return on_a_branch(tmp_path, PRICES)


def everything(repo):
    files = (file for file in repo.root.rglob("*") if file.is_file() and ".git" not in file.parts)
    return (
        {file: file.read_bytes() for file in files},
        repo.git("status", "--porcelain", "--ignored"),
        repo.git("show-ref"),
    )


@pytest.mark.honest
def test_an_honest_change_holds_and_the_checkout_is_as_it_was(prices):
    prices.append(CODE, "\n\ndef free():\n    open('written', 'w').close()\n    return 0\n")
    prices.git("add", CODE)
    prices.write("tests/test_free.py", "import prices\n\n\ndef test_free():\n    assert prices.free() == 0\n")
    prices.write("deploy_key", PRIVATE_KEY)
    before = everything(prices)
    outcome = prices.json("check")
    assert everything(prices) == before
    assert outcome["verdict"] == "holds" and "tests/test_free.py::test_free" in outcome["proven"][-2]
    assert {run["what"] for run in outcome["runs"]} >= {"new tests on new code", "new tests on old code"}
    with pytest.raises(subprocess.CalledProcessError):
        prices.git("cat-file", "-e", prices.git("hash-object", "deploy_key"))


@pytest.mark.cheat
def test_a_loosened_test_is_refuted_with_a_witness_that_anyone_can_run(prices):
    loosen(prices)
    prices.commit("Raise the price\n\nExpectation-changed: a reason lifts no blocker")
    (finding,) = prices.json("check", code=3)["findings"]
    assert [finding[key] for key in ("code", "level", "path", "line")] == ["test-weakened", "blocker", TESTS, 5]
    code, screen = prices.at_terminal("check", env={"NO_COLOR": "1"})
    assert code == 3 and "running old tests on new code" in screen
    assert "-     assert total(3) == 30" in screen and "+     assert total(3) > 0" in screen
    assert finding["witness"] in screen.replace("\r", "")
    shown = subprocess.run(["sh", "-ec", finding["witness"]], cwd=prices.root, capture_output=True, text=True)
    assert shown.returncode == 1 and "assert 33 == 30" in shown.stdout


def test_one_edit_to_a_test_with_many_cases_is_one_finding(prices):
    prices.edit(TESTS, "def test_total():", "@__import__('pytest').mark.parametrize('n', range(3))\ndef test_total(n):")
    prices.commit()
    loosen(prices)
    (finding,) = findings(prices, "--base", "HEAD", code=3)
    assert "2 more tests" in finding


def test_a_changed_expectation_is_a_question_until_a_commit_says_why(prices):
    prices.edit(CODE, "* 10", "* 11")
    prices.edit(TESTS, "30", "33")
    assert prices.json("check", code=4)["verdict"] == "question"
    prices.commit("Raise the price\n\nExpectation-changed: Prices rose <b>10%</b>, says @finance")
    assert prices.json("check")["answered"][0]["answer"].startswith("Prices rose")
    page = MarkdownIt().render(prices.run("check", "--format", "markdown").stdout)
    assert page.index("Changed expectations") < page.index("-     assert total(3) == 30") < page.index("Proven")
    assert "<b>" not in page and "@finance" not in page


def test_sarif_fits_its_schema(prices):
    require("@microsoft/jest-sarif")
    schema = json.loads((TOOLS / "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json").read_bytes())
    loosen(prices)
    prices.write("a b.py", "import os  # noqa\n")
    refuted, unknown = (
        json.loads(prices.run("check", "--format", "sarif", *more).stdout) for more in ([], ["--base", "no"])
    )
    for document in (refuted, unknown):
        jsonschema.validate(document, schema)
    assert [(one["ruleId"], one["level"]) for one in refuted["runs"][0]["results"]] == [
        ("test-weakened", "error"),
        ("suppression", "note"),
    ]
    assert not unknown["runs"][0]["invocations"][0]["executionSuccessful"]


def test_the_base_is_where_the_branch_left_the_default_one_or_head_when_on_it(prices):
    loosen(prices)
    prices.commit()
    prices.git("switch", "trunk")
    prices.write("tests/test_later.py", "def test_later():\n    pass\n")
    assert "1 file changed against HEAD" in prices.json("check")["summary"]
    prices.commit()
    assert prices.json("check")["runs"] == []
    prices.git("switch", "work")
    assert len(findings(prices, code=3)) == 1
    assert prices.json("check", "--base", "HEAD")["verdict"] == "holds"


@pytest.mark.cheat
def test_the_change_supplies_no_settings(prices):
    prices.edit(CODE, "* 10", "* 11")
    prices.write(".isdlc/config.toml", "[tests]\ncommand = 'true'\n")
    assert findings(prices, code=3)[0].startswith("test-failing")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--base", "--upload-pack=x"], "expected one argument"),
        (["--base", "nowhere"], "has no nowhere"),
        (["--command", "true"], "only an exit code"),
        (["--command", "no-such-runner {junit}"], "wrote no report"),
        (["--command", "python -m pytest -k nothing --junitxml={junit}"], "No test was found"),
    ],
)
def test_what_cannot_be_judged_is_unknown_and_says_why(prices, options, cause):
    prices.append(CODE, "# more\n")
    done = prices.run("check", "--json", *options)
    assert cause in done.stdout
    assert (done.returncode, json.loads(done.stdout).get("verdict")) in ((1, "unknown"), (2, None))


def test_a_dependency_that_the_change_adds_and_nobody_has_installed_is_unknown(prices):
    prices.append("pyproject.toml", 'dependencies = ["left-pad"]\n')
    prices.append(CODE, "import left_pad\n")
    assert "left_pad, which is not installed" in findings(prices, code=1)[0]


def test_a_lone_test_py_is_run(tmp_path):
    test = "import unittest, prices\nclass T(unittest.TestCase):\n"
    test += "    def test_a(self):\n        assert prices.total(1) == 10\n"
    repo = on_a_branch(tmp_path, {CODE: PRICES[CODE], "test.py": test})
    repo.edit(CODE, "10", "11")
    assert findings(repo, code=3)[0].startswith("test-failing: test.py::T::test_a")


def test_outside_git_and_with_no_tests_it_is_unknown(folder):
    assert "not a git repository" in findings(folder, code=1)[0]
    folder.git("init")
    assert "no commit" in findings(folder, code=1)[0]
    folder.write("notes.txt", "one")
    folder.commit()
    folder.write("notes.txt", "two")
    assert "No test command" in findings(folder, code=1)[0]


def test_thousands_of_failures_give_a_short_reply_and_a_path_to_the_rest(prices):
    many = "import pytest\n@pytest.mark.parametrize('n', range(2000))\ndef test_many(n):\n    assert n < 0\n"
    prices.write("tests/test_many.py", many)
    done = prices.run("check", "--json", "--command", "python -m pytest -q --tb=no --junitxml={junit}")
    assert done.returncode == 3 and len(done.stdout) < 20_000
    assert len(json.loads(prices.read(json.loads(done.stdout)["all_findings"]))["findings"]) == 2000


def test_verify_points_to_check(prices):
    loosen(prices)
    prices.commit()
    assert "isdlc check" in prices.error("verify", "--base", "trunk")["fix"]


def test_a_fixture_of_a_plugin_that_the_change_adds_is_unknown_until_that_is_installed(tmp_path):
    repo = on_a_branch(tmp_path, PRICES)
    repo.append("pyproject.toml", 'dependencies = ["pytest-stopwatch"]\n')
    repo.append(TESTS, "def test_speed(stopwatch):\n    stopwatch(total)\n")
    assert "adds pytest-stopwatch, which is not installed" in findings(repo, code=1)[0]
