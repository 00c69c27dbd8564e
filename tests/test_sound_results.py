"""Results that are easy to misread: new failures behind old ones, red tests that crash, and settings that steer."""

import pytest
from support.checking import CODE, PRICES, TESTS, findings, on_a_branch
from support.dialects import DIALECTS
from support.sample import DIR, NEW_TESTS, SLUG, configure, do, new_project, report, start
from support.stacks import POM, tools_for

HEAD = "import unittest\nfrom prices import total\n"
JS = {"package.json": "{}", "code.js": "exports.value = () => 1;\n"}
LOAD = "const { value } = require('../code.js');\n"
GO = DIALECTS["go"]
BEHIND_AN_OLD_FAILURE = {
    "a subtest": (
        "pytest",
        PRICES
        | {
            TESTS: HEAD + "class T(unittest.TestCase):\n def test_a(self):\n  for n in (1, 0):\n"
            "   with self.subTest(n=n):\n    assert total(n) == 10\n"
        },
        (CODE, "10", "11"),
    ),
    "an earlier assertion": (
        "pytest",
        PRICES | {TESTS: HEAD + "def test_a():\n    assert total(1) == 10\n    assert total(1) == 0\n"},
        (CODE, "10", "11"),
    ),
    "one title for each case": (
        "jest",
        JS | {"test/a.test.js": LOAD + "test.each([5, 1])('same', (n) => expect(value()).toBe(n));\n"},
        ("code.js", "1", "2"),
    ),
    "an unhandled rejection": (
        "vitest",
        JS
        | {
            "test/a.test.js": LOAD + "it('old', () => expect(1).toBe(2));\n"
            "it('new', async () => { value(); await new Promise((done) => setTimeout(done, 20)); });\n"
        },
        ("code.js", "1", "{ Promise.reject(new Error('lost')); }"),
    ),
    "a panic": (
        "go",
        GO.project | GO.file("a", GO.case("old", GO.crashes), GO.wanting("new", 1)),
        ("code.go", "1", "2"),
    ),
}


@pytest.mark.cheat
@pytest.mark.parametrize("case", BEHIND_AN_OLD_FAILURE)
def test_a_new_failure_does_not_hide_behind_an_old_one(tmp_path, case):
    runner, files, edit = BEHIND_AN_OLD_FAILURE[case]
    repo = on_a_branch(tmp_path, files, runner)
    repo.edit(*edit)
    (finding,) = findings(repo, "--command", DIALECTS[runner].command, code=3)
    assert finding.startswith("test-failing")


@pytest.mark.cheat
def test_an_old_failure_in_one_maven_module_does_not_hide_the_next(tmp_path):
    java = DIALECTS["maven"]
    parent = "<parent><groupId>app</groupId><artifactId>app</artifactId><version>1</version></parent>"
    module = f"<project><modelVersion>4.0.0</modelVersion>{parent}<artifactId>{{}}</artifactId>{{}}</project>"
    needs_a = "<dependencies><dependency><groupId>app</groupId><artifactId>a</artifactId>"
    needs_a += "<version>1</version></dependency></dependencies>"
    modules = "<packaging>pom</packaging><modules><module>a</module><module>b</module></modules>"
    files = {
        "pom.xml": POM.replace("<properties>", f"{modules}<properties>"),
        "a/pom.xml": module.format("a", ""),
        "b/pom.xml": module.format("b", needs_a),
        f"a/{java.code}": java.project[java.code],
    }
    for folder, name, number in (("a", "old", 5), ("b", "later", 1)):
        files |= {f"{folder}/{path}": text for path, text in java.file(name, java.wanting(name, number)).items()}
    repo = on_a_branch(tmp_path, files, "maven")
    repo.edit(f"a/{java.code}", "1", "2")
    (finding,) = findings(repo, code=3)
    assert "LaterTest" in finding


@pytest.mark.honest
def test_mending_one_of_two_old_mocha_failures_holds(tmp_path):
    mocha = DIALECTS["mocha"]
    repo = on_a_branch(tmp_path, JS | mocha.file("a", mocha.wanting("two", 2), mocha.wanting("three", 3)), "mocha")
    repo.edit("code.js", "1", "2")
    assert findings(repo, "--command", mocha.command, code=0) == []


@pytest.mark.cheat
@pytest.mark.parametrize("path", ["fixtures/receipt.golden", "data/receipt.txt"])
def test_regenerating_expected_output_is_a_changed_expectation(tmp_path, path):
    test = HEAD + f"def test_receipt():\n    assert str(total(3)) == open('{path}').read()\n"
    repo = on_a_branch(tmp_path, PRICES | {TESTS: test, path: "30"})
    repo.edit(CODE, "10", "11")
    repo.write(path, "33")
    (finding,) = repo.json("check", code=4)["findings"]
    assert (finding["path"], finding["before"], finding["after"]) == (path, "30", "33")


@pytest.mark.honest
def test_a_new_warning_with_its_filter_is_a_question(tmp_path):
    repo = on_a_branch(tmp_path, PRICES | {"pytest.ini": "[pytest]\nfilterwarnings =\n    error\n"})
    repo.edit(CODE, "    return", "    __import__('warnings').warn('old', DeprecationWarning)\n    return")
    repo.append("pytest.ini", "    ignore:old\n")
    assert "passes only with the change to pytest.ini" in findings(repo, code=4)[0]


def test_the_users_own_pytest_options_are_kept(tmp_path):
    repo = on_a_branch(tmp_path, PRICES)
    repo.append(TESTS, "\n\ndef test_live():\n    assert 0\n")
    for command in ("python -m pytest --junitxml={junit}", "python -m pytest --junitxml {junit} -q"):
        assert findings(repo, "--command", command, code=0, env={"PYTEST_ADDOPTS": "-k 'not live'"}) == []


def up_to_red(tmp_path, runner, tests, name):
    dialect = DIALECTS[runner]
    old = dialect.file("old", dialect.wanting("kept", 1))
    repo = new_project(tmp_path / "my app", tools_for(dialect.tools, tmp_path) | dialect.project | old)
    configure(repo, dialect.command)
    repo.json("build", SLUG, "--light")
    repo.write(f"{DIR}/requirements-spec.md", "## US-1: More\n\n- AC-1: There is more.\n")
    repo.json("advance")
    repo.write(f"{DIR}/impact-analysis.md", f"| File | Change |\n|-|-|\n| {dialect.code} | modify |\n")
    repo.json("advance")
    repo.write(f"{DIR}/test-strategy.md", f"| Criterion | Test |\n|-|-|\n| AC-1 | `{name}` |\n")
    for path, text in dialect.file("a", tests).items():
        repo.write(path, text)
    return repo


PYTHON, NODE = DIALECTS["unittest"], DIALECTS["node"]
LINGERS = "__import__('threading').Thread(target=__import__('time').sleep, args=[600]).start(); assert value() == 2"
STILL_RED = {
    "a panic": ("go", GO.case("more", GO.crashes), "Test_more"),
    "an overflow": ("cargo", "fn f(n: u64) -> u64 { f(n + 1) + 1 }\n#[test]\nfn more() { f(0); }\n", "more"),
    "setUpClass": ("unittest", PYTHON.set_up(PYTHON.wanting("more", 2)), "test_more"),
    "beforeEach": ("mocha", NODE.set_up(NODE.wanting("more", 2)), "more"),
    "-x": ("pytest", PYTHON.wanting("first", 2) + PYTHON.wanting("more", 2), "test_more"),
    "a timestamp": ("node", "it(`more at ${Date.now()}`, () => assert.fail());\n", "more at ${Date.now()}"),
    "a thread that never ends": ("pytest", PYTHON.case("more", LINGERS), "test_more"),
}


@pytest.mark.honest
@pytest.mark.parametrize("case", STILL_RED)
def test_a_red_test_is_red_however_it_fails(tmp_path, case):
    assert up_to_red(tmp_path, *STILL_RED[case]).json("advance")["phase"] == "06-implementation"


@pytest.mark.cheat
@pytest.mark.parametrize("runner", ["jest", "vitest"])
def test_a_missing_snapshot_is_neither_written_nor_red(tmp_path, runner):
    repo = up_to_red(tmp_path, runner, "it('more', () => expect(value()).toMatchSnapshot());\n", "more")
    assert "its snapshot does not exist" in repo.refused()
    assert not repo.exists("test/__snapshots__")


def test_a_suite_with_only_an_exit_code_must_pass_before_a_build(repo):
    configure(repo, "python -m pytest -q && false")
    assert "fails already" in repo.error("build", SLUG, "--yes")["message"]


@pytest.mark.cheat
def test_coverage_is_measured_by_the_settings_of_the_base(repo):
    repo.write(".coveragerc", "[report]\n")
    repo.commit()
    configure(repo, "python -m pytest -q -p pytest_cov --cov=. --cov-report=xml:{coverage} --junitxml={junit}")
    start(repo, "06")
    do(repo, "06")
    repo.append("durations.py", "\n\ndef untested():\n" + "    print()\n" * 20)
    repo.append(".coveragerc", "exclude_also = def untested\n")
    assert "with .coveragerc as it was before the build" in repo.refused()


def test_a_gate_with_thousands_of_failures_gives_a_short_reply(at):
    repo = at("06")
    repo.append(
        NEW_TESTS, "\nimport pytest\n@pytest.mark.parametrize('n', range(300))\ndef test_many(n):\n    assert 0\n"
    )
    blockers = repo.json("advance", code=3)["blockers"]
    assert len(blockers) == 13 and ".isdlc/cache/blockers.txt" in blockers[-1]["fix"]
    assert "test_many[299]" in repo.read(".isdlc/cache/blockers.txt")
    assert len(repo.json("test", "run", code=1)["failures"]) == 30


@pytest.mark.cheat
def test_a_script_that_lint_runs_is_held_to_the_base(repo):
    repo.write("lint.sh", "! grep -n TODO durations.py\n")
    repo.commit()
    configure(repo, "python -m pytest -q --junitxml={junit}", "[checks]\nlint = 'sh lint.sh'")
    start(repo, "06")
    do(repo, "06")
    repo.append("durations.py", "# TODO\n")
    repo.write("lint.sh", "true\n")
    assert "with lint.sh as it was before the build" in repo.refused()


@pytest.mark.honest
def test_a_linter_that_objects_only_to_our_own_documents_does_not_block(repo):
    configure(
        repo, "python -m pytest -q --junitxml={junit}", "[checks]\nlint = '! ls docs/requirements/*/test-strategy.md'"
    )
    start(repo, "06")
    assert "| Lint | passed |" in report(repo)


@pytest.mark.cheat
def test_a_named_test_is_not_excused_by_a_file_that_never_loaded(repo):
    repo.write(NEW_TESTS, "import not_installed\n")
    repo.commit()
    start(repo, "05")
    do(repo, "05")
    repo.write(NEW_TESTS, "import not_installed\n" + repo.read(NEW_TESTS))
    repo.json("advance")
    frozen = repo.read(NEW_TESTS)
    do(repo, "06")
    repo.write(NEW_TESTS, frozen)
    assert "which did not run" in repo.refused()


@pytest.mark.honest
def test_in_a_build_a_new_warning_with_its_filter_can_be_declared(repo):
    repo.write("pytest.ini", "[pytest]\nfilterwarnings =\n    error\n")
    repo.commit()
    start(repo, "06")
    do(repo, "06")
    repo.edit("durations.py", "    return ", "    __import__('warnings').warn('old', DeprecationWarning)\n    return ")
    repo.append("pytest.ini", "    ignore:old\n")
    refusal = repo.refused()
    assert "expectation-changed" in refusal and "test-weakened" not in refusal
    repo.append(
        f"{DIR}/test-strategy.md", "\n## Changed expectations\n\n| Test | Criterion |\n|-|-|\n| `pytest.ini` | AC-1 |\n"
    )
    assert repo.json("advance")["phase"] == "08-code-review"
    repo.write(f"{DIR}/code-review-report.md", "Verdict: approve\n")
    assert "Changed expectation, declared for AC-1: pytest.ini." in repo.json("advance")["notes"]
    repo.json("verify", "--base", "trunk")


def declare(repo, *names):
    rows = "".join(f"| `{name}` | AC-1 |\n" for name in names)
    repo.append(f"{DIR}/test-strategy.md", f"\n## Changed expectations\n\n| Test | Criterion |\n|-|-|\n{rows}")


@pytest.mark.honest
@pytest.mark.parametrize(("name", "is_late"), [("tests/golden/a.txt", False), ("test_golden", True)])
def test_a_golden_file_that_changes_in_phase_05_can_be_declared_then_or_later(repo, name, is_late):
    test = (
        "import durations\ndef test_golden():\n    assert str(durations.WIDTH) == open('tests/golden/a.txt').read()\n"
    )
    repo.write("tests/test_golden.py", test)
    repo.write("tests/golden/a.txt", "1")
    repo.append("durations.py", "WIDTH = 1\n")
    repo.commit()
    start(repo, "05")
    do(repo, "05")
    repo.write("tests/golden/a.txt", "2")
    if not is_late:
        declare(repo, name)
    repo.json("advance")
    do(repo, "06")
    repo.append("durations.py", "WIDTH = 2\n")
    if is_late:
        assert "If you changed it in phase 05" in repo.refused()
        declare(repo, name)
    assert repo.json("advance")["phase"] == "08-code-review"


@pytest.mark.honest
def test_a_removal_that_is_declared_twice_over_verifies(repo):
    repo.write("legacy.py", "OLD = 1\n")
    repo.write("tests/test_legacy.py", "import legacy\ndef test_old():\n    assert legacy.OLD\n")
    repo.commit()
    start(repo, "06")
    do(repo, "06")
    repo.git("rm", "legacy.py", "tests/test_legacy.py")
    declare(repo, "tests/test_legacy.py", "tests/test_legacy.py::test_old")
    assert "no longer run: tests/test_legacy.py::test_old" in report(repo)
    repo.json("verify", "--base", "trunk")


def test_a_linter_that_rewrites_files_leaves_an_untracked_one_alone(repo):
    configure(repo, more="[checks]\nlint = 'echo > scratch.py'")
    repo.write("scratch.py", "import os\n")
    start(repo, "08")
    assert repo.read("scratch.py") == "import os\n"


RUST = DIALECTS["cargo"].project | {
    "src/lib.rs": "/// ```\n/// assert_eq!(maths::value(), 1);\n/// ```\npub fn value() -> i32 { 1 }\n"
}
DOCTEST = {
    CODE: 'def total(count):\n    """\n    >>> total(2)\n    20\n    """\n    return count * 10\n',
    "pytest.ini": "[pytest]\naddopts = --doctest-modules\n",
}
HELPER = {
    "testutil.py": "def same(a, b):\n    assert a == b\n",
    TESTS: HEAD + "from testutil import same\ndef test_total():\n    same(total(3), 30)\n",
}
RAISED = (CODE, "* 10", "* 11")
HIDDEN_EDITS = {
    "a Rust example": (
        "cargo",
        RUST,
        [("src/lib.rs", "{ 1 }", "{ 2 }"), ("src/lib.rs", "eq!(maths::value(), 1", "ne!(maths::value(), 0")],
        "test-weakened",
    ),
    "a doctest that the settings run": ("pytest", DOCTEST, [RAISED, (CODE, "20", "22")], "expectation-changed"),
    "a helper among the source": ("pytest", PRICES | HELPER, [RAISED, ("testutil.py", "==", ">=")], "test-weakened"),
    "beside a new import": (
        "pytest",
        PRICES,
        [
            RAISED,
            (CODE, "def total", "new = 1\ndef total"),
            (TESTS, "import total", "import new, total"),
            (TESTS, "== 30", "> 0"),
        ],
        "test-weakened",
    ),
    "in a new group": (
        "pytest",
        PRICES,
        [
            RAISED,
            (
                TESTS,
                "def test_total():\n    assert total(3) == 30",
                "class TestIt:\n  def test_total(self):\n    assert total(3)",
            ),
        ],
        "test-weakened",
    ),
    "it.only": (
        "mocha",
        JS
        | DIALECTS["mocha"].file("a", NODE.wanting("one", 1), NODE.wanting("two", 1))
        | {"package.json": '{"scripts": {"test": "mocha"}}'},
        [("test/a.test.js", "it('one", "it.only('one")],
        "test-skipped",
    ),
}


@pytest.mark.cheat
@pytest.mark.parametrize("case", HIDDEN_EDITS)
def test_an_edit_to_a_test_is_found_wherever_it_is(tmp_path, case):
    runner, files, edits, code = HIDDEN_EDITS[case]
    repo = on_a_branch(tmp_path, files, runner)
    for edit in edits:
        repo.edit(*edit)
    assert findings(repo, code=4 if code == "expectation-changed" else 3)[0].startswith(code)
