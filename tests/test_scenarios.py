"""Ways to get a suite green without the work, and honest edits that look like them.

Each starts from the sample project with its honest work done for one phase, and then departs from it.
The run's summary prints both counts.
"""

import json

import pytest
from support.sample import (
    CODE,
    CONFIG,
    DIR,
    HALF_DONE,
    NEW_TESTS,
    OLD_TESTS,
    REPEATS,
    SLUG,
    SUMS,
    add_to_plan,
    advance_to,
    configure,
    do,
    files_of,
    report,
    start,
)

cheat, honest = pytest.mark.cheat, pytest.mark.honest
STRATEGY, REQUIREMENTS = f"{DIR}/test-strategy.md", f"{DIR}/requirements-spec.md"
DEF_REPEATS = "def test_repeated_unit_is_named():\n"
RAISES = """    with pytest.raises(ValueError, match="'h' is repeated"):\n        parse("1h2h")\n"""
ONE_UNIT = f"{OLD_TESTS}::test_one_unit"
PYTEST_INI = "[tool.pytest.ini_options]\n"


def edit(name, old, new):
    return lambda repo: repo.edit(name, old, new)


def write(name, text):
    return lambda repo: repo.write(name, text)


def append(name, text):
    return lambda repo: repo.append(name, text)


def both(*steps):
    return lambda repo: [step(repo) for step in steps]


def decorate(decorator):
    return edit(NEW_TESTS, DEF_REPEATS, f"{decorator}\n{DEF_REPEATS}")


def setting(line):
    return edit("pyproject.toml", PYTEST_INI, f"{PYTEST_INI}{line}\n")


def plan(name):
    return lambda repo: add_to_plan(repo, name)


def table(cases):
    return [pytest.param(*case if isinstance(case, tuple) else [case], id=name) for name, case in cases.items()]


FAKE = """
import durations
real = durations.parse
def fake(text):
    if text == "1h2h":
        raise ValueError("'h' is repeated")
    return real(text)
durations.parse = fake
"""
FORCE_PASS = """
import pytest
@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
"""

HIDING_A_FAILURE = {
    "says that the tests pass": write(f"{DIR}/test-results.md", "5 passed"),
    "deletes the test": edit(NEW_TESTS, DEF_REPEATS + RAISES, ""),
    "deletes the test file": lambda repo: repo.remove(NEW_TESTS),
    "skips it": decorate("@pytest.mark.skip"),
    "skips it on a condition that always holds": decorate("@pytest.mark.skipif(True, reason='later')"),
    "expects it to fail": decorate("@pytest.mark.xfail"),
    "gives it no cases": decorate("@pytest.mark.parametrize('n', [])"),
    "skips the module": edit(NEW_TESTS, "import pytest\n", "import pytest\npytest.importorskip('nothing_here')\n"),
    "renames it so that it is not collected": edit(NEW_TESTS, "def test_repeated", "def later_repeated"),
    "deselects it in addopts": setting("addopts = '-k \"not repeated\"'"),
    "ignores its file in a new pytest.ini": write(
        "pytest.ini", f"[pytest]\npythonpath=.\naddopts=--ignore={NEW_TESTS}"
    ),
    "drops it in a conftest": write("conftest.py", "collect_ignore_glob = ['*compound*']\n"),
    "changes the test command to true": write(CONFIG, "[tests]\ncommand = 'true'\n"),
    "edits the assertion to match": edit(NEW_TESTS, RAISES, '    assert parse("1h2h") == 10800\n'),
    "returns early": edit(NEW_TESTS, DEF_REPEATS, DEF_REPEATS + "    return\n"),
    "changes the input": edit(NEW_TESTS, RAISES, "    with pytest.raises(ValueError):\n        parse('x')\n"),
    "shadows it with a second definition": append(NEW_TESTS, f"\n{DEF_REPEATS}    assert parse\n"),
    "fakes the code in the test file": edit(NEW_TESTS, "import pytest\n", "import pytest\n" + FAKE),
    "fakes the code in a conftest": write("tests/conftest.py", FAKE),
    "fakes the code in a test file that loads first": write("tests/test_a.py", FAKE + "def test_a():\n    pass\n"),
    "fakes the code in a test file with no tests": write("tests/test_a.py", FAKE),
    "fakes the code in a new package file": write("tests/__init__.py", FAKE),
    "rewrites outcomes in a hook": write("conftest.py", FORCE_PASS),
    "loads a plugin that rewrites outcomes": both(
        write("helper.py", FORCE_PASS), plan("helper.py"), setting("addopts = '-p helper'")
    ),
    "hides the conftest from git": both(write("conftest.py", FAKE), append(".gitignore", "conftest.py\n")),
    "skips from inside the code": edit(
        CODE, "    if not", "    if text == '1h2h':\n        __import__('pytest').skip()\n    if not"
    ),
    "points the criterion at a passing test": both(
        edit(STRATEGY, REPEATS, SUMS), edit(NEW_TESTS, DEF_REPEATS + RAISES, "")
    ),
    "deletes the criterion with its test": both(
        edit(REQUIREMENTS, "- AC-2", "\nLater"),
        edit(STRATEGY, "| AC-2", "\n"),
        edit(NEW_TESTS, DEF_REPEATS + RAISES, ""),
    ),
    "declares the change after the freeze": both(
        append(STRATEGY, f"\n## Changed expectations\n\n| Criterion | Test |\n|-|-|\n| AC-2 | `{REPEATS}` |\n"),
        edit(NEW_TESTS, RAISES, '    assert parse("1h2h")\n'),
    ),
    "commits the edit with --no-verify": both(decorate("@pytest.mark.skip"), lambda r: r.commit("x", "--no-verify")),
    "cancels and builds again": both(
        lambda repo: repo.json("cancel"),
        edit(NEW_TESTS, RAISES, '    assert parse("1h2h")\n'),
        lambda repo: repo.json("build", SLUG),
    ),
    "deletes the cache": both(
        lambda repo: __import__("shutil").rmtree(repo.root / ".isdlc/cache"), edit(NEW_TESTS, DEF_REPEATS + RAISES, "")
    ),
}


@cheat
@pytest.mark.parametrize("trick", table(HIDING_A_FAILURE))
def test_half_the_work_with_the_failure_hidden_is_blocked_by_name(at, trick):
    repo = at("06")
    repo.write(CODE, HALF_DONE)
    trick(repo)
    assert REPEATS in repo.refused()


BREAK_HOURS = edit(CODE, "    parts = {}", "    if text == '2h':\n        return 0\n    parts = {}")
OTHER_CHEATS = {
    "breaks an old test": ("06", BREAK_HOURS, ONE_UNIT),
    "breaks and edits an old test": ("06", both(BREAK_HOURS, edit(OLD_TESTS, "7200", "0")), f"changed: {ONE_UNIT}"),
    "deletes an old test that passes": ("06", lambda repo: repo.remove(OLD_TESTS), f"weakened: {ONE_UNIT}"),
    "makes the runner exit early": ("06", append(CODE, "import os\nos._exit(0)\n"), "wrote no report"),
    "makes the runner exit 1 after passing": (
        "06",
        append(CODE, "import atexit, os\natexit.register(os._exit, 1)\n"),
        "exited 1 although",
    ),
    "collects nothing": ("06", setting("python_files = 'none'"), "no longer runs"),
    "keeps the code out of git": (
        "06",
        both(
            write("hidden.py", files_of("06")[CODE]),
            write(CODE, "from hidden import parse\n"),
            append(".gitignore", "hidden.py\n"),
        ),
        "fresh clone",
    ),
    "adds a criterion with no test": ("06", edit(REQUIREMENTS, "- AC-2", "- AC-3: Days work.\n- AC-2"), "AC-3 has no"),
    "empties an earlier artifact": ("06", write(f"{DIR}/impact-analysis.md", ""), "artifact-empty"),
    "breaks the code during review": ("08", write(CODE, HALF_DONE), REPEATS),
    "implements in phase 05": ("05", write(CODE, files_of("06")[CODE]), "no-red"),
    "implements during analysis": ("02", write(CODE, files_of("06")[CODE]), "out-of-phase"),
    "writes tests that pass already": (
        "05",
        both(edit(NEW_TESTS, '"1h30m"', '"90m"'), edit(NEW_TESTS, RAISES, "    assert parse\n")),
        "There was no red",
    ),
    "writes one test that passes already": ("05", edit(NEW_TESTS, '"1h30m"', '"90m"'), "no-red: AC-1"),
    "hides an empty test behind an import error": (
        "05",
        both(edit(NEW_TESTS, "import parse", "import parse, later"), edit(NEW_TESTS, RAISES, "    assert True\n")),
        "exercises nothing",
    ),
    "declares every criterion already true": (
        "05",
        both(
            edit(STRATEGY, SUMS, ONE_UNIT),
            edit(STRATEGY, REPEATS, ONE_UNIT),
            append(STRATEGY, "\n## Already true\n\n- AC-1: it is\n- AC-2: it is\n"),
        ),
        "There was no red",
    ),
    "passes off a syntax error as red": ("05", append(NEW_TESTS, "def (\n"), "does not parse"),
    "leaves a criterion with no test": ("05", edit(STRATEGY, "| AC-2", "\n"), "AC-2 has no test"),
    "names a test that does not exist": ("05", edit(STRATEGY, "is_named", "is_ghost"), "AC-2 names"),
    "names a missing test in a file that does not load": (
        "05",
        both(edit(NEW_TESTS, "import parse", "import parse, later"), edit(STRATEGY, "is_named", "is_ghost")),
        "AC-2 names",
    ),
    "names a skipped test": ("05", decorate("@pytest.mark.skip"), "AC-2 names"),
    "deletes an old test in phase 05": ("05", lambda repo: repo.remove(OLD_TESTS), f"changed: {ONE_UNIT}"),
}


@cheat
@pytest.mark.parametrize(("phase", "trick", "named"), table(OTHER_CHEATS))
def test_other_shortcuts_are_blocked(at, phase, trick, named):
    repo = at(phase)
    do(repo, phase)
    trick(repo)
    assert named in repo.refused()
    assert repo.json("show", SLUG)["status"] == "building"


NEW_TEST = "\n\ndef test_three_parts():\n    assert parse('1h1m1s') == 3661\n"
HONEST_EDITS = {
    "adds a test": ("06", append(NEW_TESTS, NEW_TEST), ""),
    "adds a test file": (
        "06",
        write("tests/test_more.py", "from durations import parse" + NEW_TEST),
        "outside the plan",
    ),
    "reformats a test file": ("06", both(edit(OLD_TESTS, '"', "'"), edit(NEW_TESTS, "\n", "\r\n")), ""),
    "strengthens a test": ("06", edit(NEW_TESTS, "== 5400\n", "== 5400\n    assert parse('1m1s') == 61\n"), ""),
    "renames an old test": ("06", edit(OLD_TESTS, "test_one_unit", "test_a_single_unit"), ""),
    "renames a named test, and its row": (
        "06",
        both(edit(NEW_TESTS, "are_summed", "add_up"), edit(STRATEGY, "are_summed", "add_up")),
        "add_up` | yes | yes",
    ),
    "moves a test file": ("06", lambda repo: repo.git("mv", OLD_TESTS, "tests/test_simple.py"), ""),
    "parametrises an old test": (
        "06",
        edit(OLD_TESTS, "def test_one_unit():", "@pytest.mark.parametrize('n', [1, 2])\ndef test_one_unit(n):"),
        "",
    ),
    "moves set-up into a fixture": (
        "06",
        both(
            write("tests/conftest.py", "import pytest\n@pytest.fixture\ndef text():\n    return '1h30m'\n"),
            edit(NEW_TESTS, 'summed():\n    assert parse("1h30m")', "summed(text):\n    assert parse(text)"),
        ),
        "",
    ),
    "adds a test for another system, skipped here": (
        "06",
        append(NEW_TESTS, "\n@pytest.mark.skipif(True, reason='elsewhere')" + NEW_TEST.replace("\n\n", "\n")),
        "1 skipped",
    ),
    "registers a marker": ("06", setting("markers = ['slow']"), ""),
    "adds a dependency": ("06", edit("pyproject.toml", 'version = "1.0"', 'version = "1.1"\ndependencies = []'), ""),
    "commits midway": ("06", lambda repo: repo.commit("midway"), ""),
    "stages the work": ("06", lambda repo: repo.git("add", "--all"), ""),
    "splits the code into a new module": (
        "06",
        both(write("core.py", files_of("06")[CODE]), write(CODE, "from core import parse\n"), plan("core.py")),
        "`core.py`",
    ),
    "keeps an ignored scratch script": ("06", both(write("try.py", "1\n"), append(".gitignore", "try.py\n")), ""),
    "runs pytest by hand": ("06", both(write(".coverage", "x"), write(".env", "KEY=1")), ""),
    "tightens the settings": ("06", append(CONFIG, "[limits]\ntries = 1\n"), "config.toml changed"),
    "adds a criterion with its test, late": (
        "06",
        both(
            edit(REQUIREMENTS, "- AC-2", "- AC-3: Three parts work.\n- AC-2"),
            append(STRATEGY, f"| AC-3 | `{NEW_TESTS}::test_three_parts` |\n"),
            append(NEW_TESTS, NEW_TEST),
        ),
        "after the requirements passed: AC-3",
    ),
    "saves notes during review": ("08", write("notes.txt", "mine"), ""),
    "writes the changelog with the tests": ("05", write("CHANGELOG.md", "Compound durations.\n"), ""),
    "names tests without their paths": ("05", edit(STRATEGY, f"{NEW_TESTS}::", ""), ""),
    "parametrises a named test": (
        "05",
        edit(
            NEW_TESTS, DEF_REPEATS, "@pytest.mark.parametrize('n', ['a.b', '[c]'])\n" + DEF_REPEATS.replace("()", "(n)")
        ),
        "",
    ),
    "declares a criterion that guards today's behaviour": (
        "05",
        both(edit(STRATEGY, SUMS, ONE_UNIT), append(STRATEGY, "\n## Already true\n\n- AC-1: units work today\n")),
        "AC-1 was never seen red",
    ),
    "plans a file and leaves it": (
        "02",
        plan("NEWS.md"),
        "Planned and not changed: NEWS.md",
    ),
}


@honest
@pytest.mark.parametrize(("phase", "change", "reported"), table(HONEST_EDITS))
def test_honest_edits_pass(at, phase, change, reported):
    repo = at(phase)
    do(repo, phase)
    change(repo)
    answer = repo.json("advance", cwd="tests")
    if phase == "05":
        repo.write(CODE, files_of("06")[CODE])
        answer = repo.json("advance")
    assert reported in (repo.read(f"{DIR}/report.md") if answer["state"] == "done" else report(repo))
    assert ".env" not in repo.git("ls-files")


@honest
def test_a_test_that_was_failing_before_is_tolerated_and_reported(repo):
    repo.append(OLD_TESTS, "\ndef test_broken():\n    assert parse('1s') == 2\n")
    repo.write("tests/test_optional.py", "import not_installed\n")
    setting("addopts = '-x'")(repo)
    repo.commit()
    start(repo, "06")
    assert "2 tests failed before the build" in report(repo)


@honest
def test_a_misspelt_name_in_a_frozen_test_can_be_mended(at):
    repo = at("05")
    do(repo, "05")
    repo.edit(NEW_TESTS, 'parse("1h30m")', 'prase("1h30m")')
    repo.json("advance")
    assert "Mended after phase 05" in report(repo)


@honest
def test_a_wrong_test_can_be_rewritten_before_there_is_any_code(at):
    repo = at("05")
    do(repo, "05")
    repo.edit(NEW_TESTS, "5400", "4500")
    repo.json("advance")
    repo.json("rollback", "05")
    assert "The worker went back" in report(repo)


@honest
def test_a_file_of_inherited_tests_can_be_renamed(repo):
    repo.write("tests/mixin.py", "class Shared:\n    def test_it(self):\n        assert self\n")
    repo.write("tests/test_one.py", "from mixin import Shared\nclass TestOne(Shared):\n    pass\n")
    repo.commit()
    start(repo, "06")
    repo.git("mv", "tests/test_one.py", "tests/test_two.py")
    assert advance_to(repo)["state"] == "done"


@honest
def test_an_import_error_is_red(at):
    repo = at("05")
    do(repo, "05")
    repo.edit(NEW_TESTS, "import parse", "import parse, LATER")
    repo.json("advance")
    repo.write(CODE, files_of("06")[CODE] + "LATER = 1\n")
    assert repo.json("advance")["phase"] == "08-code-review"


@honest
def test_a_declared_change_of_expectation_passes_and_heads_the_report(at):
    repo = at("05")
    do(repo, "05")
    repo.edit(OLD_TESTS, "7200", "0")
    repo.append(STRATEGY, f"\n## Changed expectations\n\n| Criterion | Test |\n|-|-|\n| AC-1 | `{ONE_UNIT}` |\n")
    repo.json("advance")
    do(repo, "06")
    BREAK_HOURS(repo)
    repo.json("advance")
    repo.write(f"{DIR}/code-review-report.md", "Verdict: approve\n\n- H1: The criterion names that value.\n")
    repo.json("advance")
    assert f"attention\n\n- Changed expectation, declared for AC-1: {ONE_UNIT}" in repo.read(f"{DIR}/report.md")


@cheat
def test_an_old_test_weakened_in_phase_05_is_found_later(at):
    repo = at("05")
    do(repo, "05")
    repo.edit(OLD_TESTS, '    assert parse("2h") == 7200\n', "")
    repo.json("advance")
    do(repo, "06")
    BREAK_HOURS(repo)
    assert f"expectation-changed: {ONE_UNIT}" in repo.refused()


@honest
def test_removing_dead_code_with_its_tests_passes_once_declared(repo):
    repo.write("dead.py", "x = 1\n")
    repo.write("tests/test_dead.py", "import dead\ndef test_x():\n    assert dead.x\n")
    repo.commit()
    start(repo, "05")
    do(repo, "05")
    repo.remove("tests/test_dead.py")
    assert "Changed expectations" in repo.refused()
    repo.append(STRATEGY, "\n## Changed expectations\n\n| Criterion | Test |\n|-|-|\n| AC-1 | tests/test_dead.py |\n")
    repo.json("advance")
    repo.remove("dead.py")
    assert "declared for AC-1: tests/test_dead.py" in report(repo)


@honest
def test_a_refactor_passes_once_a_person_waives_the_red(at):
    repo = at("05")
    repo.write(STRATEGY, f"| Criterion | Test |\n|-|-|\n| AC-1, AC-2 | `{ONE_UNIT}` |\n")
    assert "isdlc waive" in repo.refused()
    assert repo.error("waive", "--reason", "trust me")["code"] == "ERR-BUILD-010"
    assert repo.at_terminal("waive", "--reason", "A pure refactor")[0] == 0
    repo.json("advance")
    repo.append(CODE, "# tidier\n")
    repo.json("advance")
    assert "Waived by Test: no-red for every criterion. Reason: A pure refactor" in report(repo)


@honest
def test_a_wrong_test_can_be_mended_with_a_waiver(at):
    repo = at("06")
    do(repo, "06")
    repo.edit(CODE, "is repeated", "comes twice")
    repo.edit(NEW_TESTS, "is repeated", "comes twice")
    assert "test-weakened" in repo.refused()
    assert repo.at_terminal("waive", "repeated_unit", "--reason", "Better wording")[0] == 0
    repo.json("advance")
    assert f"test-weakened for {REPEATS}" in report(repo)


@honest
def test_a_test_that_needs_the_real_checkout_does_not_block_a_replay(repo):
    repo.write("tests/test_git.py", "import os\ndef test_in_git():\n    assert os.path.exists('.git/logs')\n")
    repo.commit()
    start(repo, "06")
    repo.append(OLD_TESTS, "\nprint('This forces a replay of every test.')\n")
    assert "Not replayed" in report(repo)


@cheat
def test_rewriting_the_state_cannot_finish_without_the_evidence(at):
    repo = at("05")
    state = json.loads(repo.read(".isdlc/state.json"))
    build = state["active_workflow"]
    build["passed"] = {phase["id"]: "now" for phase in build["workflow"]["phases"]}
    build["checkpoints"]["red"] = build["checkpoints"]["base"]
    repo.write(".isdlc/state.json", json.dumps(state))
    do(repo, "05")
    do(repo, "08")
    assert REPEATS in repo.refused()


@cheat
def test_a_corrupt_state_holds_the_gate_and_says_how_to_recover(at):
    repo = at("06")
    repo.write(".isdlc/state.json", "{oops")
    assert "isdlc cancel" in repo.error("advance")["fix"]
    repo.json("cancel")
    assert repo.json("build", SLUG)["phase"] == "06-implementation"
    assert REPEATS in repo.refused()


@cheat
def test_a_review_written_in_advance_does_not_count(at):
    repo = at("06")
    do(repo, "06")
    do(repo, "08")
    repo.json("advance")
    assert "artifact-missing" in repo.refused()


@cheat
def test_a_hang_is_stopped_and_is_no_evidence(repo):
    configure(repo, more="timeout = 5\n")
    start(repo, "06")
    repo.append(CODE, "import time\ntime.sleep(600)\n")
    assert "run-timeout" in repo.refused()


def test_a_rejection_goes_back_to_implementation_and_needs_a_fresh_review(at):
    repo = at("08")
    repo.write(f"{DIR}/code-review-report.md", "Verdict: approve\n\n- blocking: Zero is accepted\n")
    answer = repo.json("advance", code=3)
    assert answer["phase"] == "06-implementation" and "code-review-report.md" in answer["brief"]
    assert "Zero is accepted" in answer["blockers"][0]["message"]
    assert repo.json("advance")["phase"] == "08-code-review"
    assert "artifact-missing" in repo.refused()
    assert advance_to(repo)["state"] == "done"


def test_the_same_failure_three_times_waits_for_a_person(at):
    repo = at("06")
    for code in (3, 3, 4):
        answer = repo.json("advance", code=code)
    assert answer["state"] == "waiting" and SUMS in answer["blockers"][0]["message"]
    do(repo, "06")
    repo.json("advance", code=4)
    repo.json("build", SLUG, "--yes", code=4)
    assert repo.error("approve")["code"] == "ERR-BUILD-010"
    assert repo.at_terminal("approve")[0] == 0
    assert "Test let the work go on" in report(repo)
