"""fix, test run, test generate, upgrade and a team's own, with real git and real pytest."""

import pytest
from support.events import Host
from support.sample import CODE, DIR, OLD_TESTS, SLUG, advance_to, configure

COVERED = "python -m pytest -q -p pytest_cov --cov=durations --cov-report=xml:{coverage} --junitxml={junit}"
APPROVE = "Verdict: approve\n"
BUG = "docs/requirements/crash-on-padded-input"
REPORT = f"""## Expected

- AC-1: Given " 5s", when parsed, then it is 5.

## Root cause

The text is matched unstripped (`{CODE}:9`).

| File | Change |
|-|-|
| {CODE} | modify |
| {OLD_TESTS} | modify |
"""
STRATEGY = "| Criterion | Test |\n|-|-|\n| AC-1 | test_padding |\n"
REPRODUCTION = "\n\ndef test_padding():\n    assert parse(' 5s') == 5\n"
TRACEBACK = f'Crash on padded input\nTraceback:\n  File "/srv/{CODE}", line 11, in parse\nValueError'


def test_a_small_fix_takes_three_turns(repo):
    first = repo.json("fix", TRACEBACK)
    assert first["branch"] == "bugfix/BUG-0001-crash-on-padded-input" and "> ValueError" in first["brief"]
    assert f"| `{CODE}`" in repo.read(f"{BUG}/quick-scan.md").split("---|\n")[1].partition("\n")[0]
    repo.write(f"{BUG}/bug-report.md", REPORT)
    repo.write(f"{BUG}/test-strategy.md", STRATEGY)
    repo.append(OLD_TESTS, REPRODUCTION)
    second = repo.json("advance")
    repo.edit(CODE, '", text)', '", text.strip())')
    third = repo.json("advance")
    repo.write(f"{BUG}/code-review-report.md", APPROVE)
    assert (second["phase"], third["phase"]) == ("06-implementation", "08-code-review")
    done = repo.json("advance")
    assert done["state"] == "done" and ["stays uncommitted" in note for note in done["notes"]] == [True]
    assert sum(len(answer["brief"].encode()) for answer in (first, second, third)) < 10_000
    repo.json("verify", "--base", "trunk")

    repo.json("reopen", first["item"])
    assert "> This item was finished once" in repo.json("build", first["item"])["brief"]
    assert [repo.json("advance")["phase"] for _ in range(2)] == ["06-implementation", "08-code-review"]


@pytest.mark.parametrize("name", ["test_padding", f"{OLD_TESTS}::test_padding"])
def test_the_file_of_a_named_test_needs_no_line_in_the_plan(repo, name):
    repo.json("fix", TRACEBACK)
    repo.write(f"{BUG}/bug-report.md", REPORT.replace(f"| {OLD_TESTS} | modify |\n", ""))
    repo.write(f"{BUG}/test-strategy.md", STRATEGY.replace("test_padding", name))
    repo.append(OLD_TESTS, REPRODUCTION)
    repo.json("advance")
    repo.edit(CODE, '", text)', '", text.strip())')
    repo.append("pyproject.toml", "# unplanned\n")
    assert "Changed outside the plan: pyproject.toml.\n" in repo.json("advance")["brief"]


@pytest.mark.cheat
def test_a_fix_needs_a_cause_and_a_real_reproduction(repo):
    repo.json("fix", TRACEBACK)
    repo.write(f"{BUG}/bug-report.md", REPORT.replace(f"(`{CODE}:9`)", ""))
    assert "cites no line" in repo.refused()
    repo.write(f"{BUG}/bug-report.md", REPORT)
    repo.write(f"{BUG}/test-strategy.md", STRATEGY)
    repo.write("tests/test_new.py", "from durations import parse, not_yet" + REPRODUCTION)
    assert "not-reproduced" in repo.refused()


def test_build_suggests_fix_for_whole_bug_words(repo):
    assert repo.json("build", "Add debug prefix", "--yes")["notes"] == []
    repo.json("cancel")
    assert "isdlc fix fix-prefix-handling" in repo.json("build", "Fix prefix handling", "--yes")["notes"][0]
    repo.json("cancel")
    assert repo.json("fix", "fix-prefix-handling")["branch"].startswith("bugfix/BUG-0001")
    repo.json("cancel")
    repo.json("add", "Totals")
    repo.edit("docs/requirements/totals/meta.json", '"source"', '"ticket": {"type": "bug"}, "source"')
    screen = repo.at_terminal("build", "totals", "--agent", "none", answers=[("looks like a bug", "\r")])[1]
    assert "bugfix/BUG-0002-totals" in screen


def test_test_run_reports_with_no_branch_and_no_state(repo):
    assert repo.json("test", "run") == {
        "passed": True,
        "counts": {"passed": 2, "failed": 0},
        "failures": {},
        "coverage": None,
        "notes": [],
    }
    configure(repo, COVERED)
    repo.edit(CODE, "3600", "1")
    result = repo.json("test", "run", code=1)
    assert list(result["failures"]) == [f"{OLD_TESTS}::test_one_unit"] and result["coverage"] == 100
    assert not repo.exists(".isdlc/state.json") and repo.git("branch", "--show-current") == "trunk"


def test_test_generate_wants_new_passing_tests_more_coverage_and_the_same_source(repo):
    assert "{coverage}" in repo.error("test", "generate")["fix"]
    configure(repo, COVERED)
    repo.append(CODE, "\n\ndef minutes(text):\n    seconds = parse(text)\n    return seconds // 60\n")
    repo.commit()
    answer = repo.json("test", "generate", CODE)
    folder = f"docs/requirements/{answer['item']}"
    assert f"| `{CODE}` | 2 of 10 | 16-17 |" in repo.read(f"{folder}/uncovered.md")
    assert repo.json("test", "generate", CODE)["item"] == answer["item"]
    assert "no-new-tests" in repo.refused()
    repo.write("tests/test_more.py", "import durations\ndef test_minutes():\n    assert durations.parse('2m') == 120\n")
    assert "coverage-failing" in repo.refused()
    repo.edit("tests/test_more.py", "parse", "minutes")
    assert "test-failing" in repo.refused()
    repo.edit(CODE, " // 60", "")
    assert f"out-of-phase: The code changed in a phase that changes none: {CODE}" in repo.refused()
    repo.git("checkout", CODE)
    repo.edit("tests/test_more.py", "120", "2")
    repo.json("advance")
    repo.write(f"{folder}/code-review-report.md", APPROVE)
    repo.json("advance")
    assert "10 lines of source, up from 8" in repo.read(f"{folder}/report.md")
    repo.json("verify", "--base", "trunk")
    repo.append(CODE, "# slipped in\n")
    repo.commit()
    repo.json("reopen", answer["item"])
    assert repo.json("build", answer["item"])["blockers"][0]["code"] == "out-of-phase"


def test_upgrade_plans_waits_and_holds_the_suite_to_its_baseline(repo, tmp_path, monkeypatch):
    def install(version, function):
        (site / "clock_kit.py").write_text(f"def {function}():\n    return 3600\n")
        (site / "clock_kit-1.dist-info/METADATA").write_text(f"Name: clock-kit\nVersion: {version}\n")

    site = tmp_path / "site"
    (site / "clock_kit-1.dist-info").mkdir(parents=True)
    monkeypatch.setenv("PYTHONPATH", str(site))
    install("1.0", "hour")
    repo.write("requirements.txt", "clock-kit==1.0\n")
    repo.edit(CODE, 'SECONDS = {"h": 3600', 'import clock_kit\n\nSECONDS = {"h": clock_kit.hour()')
    repo.commit()
    assert repo.error("upgrade", "nothing")["code"] == "ERR-UPGRADE-001"
    answer = repo.json("upgrade", "clock-kit==2.0", "--yes")
    folder = f"docs/requirements/{answer['item']}"
    usage = repo.read(f"{folder}/usage.md")
    assert "Installed: 1.0" in usage and "requirements.txt:1" in usage and f"{CODE}:5" in usage
    repo.write(f"{folder}/upgrade-plan.md", f"| File |\n|-|\n| requirements.txt |\n| {CODE} |\n")
    assert repo.json("advance", code=4)["awaiting"] == "15-upgrade-plan"
    repo.json("upgrade", "clock-kit==2.0", "--yes", code=4)
    assert "Phase 15, Upgrade" in repo.at_terminal("approve")[1]
    assert "No manifest" in repo.refused()
    repo.write("requirements.txt", "clock-kit==2.0\n")
    assert "still what is installed" in repo.refused()
    install("2.0", "one_hour")
    assert "test-failing" in repo.refused()
    repo.edit(CODE, ".hour()", ".one_hour()")
    repo.json("advance")
    repo.write(f"{folder}/code-review-report.md", APPROVE)
    assert repo.json("advance")["branch"].startswith("upgrade/UPG-0001")
    assert "Test approved 15-upgrade-plan" in repo.read(f"{folder}/report.md")

    repo.edit(CODE, ".one_hour()", ".hour()")
    repo.commit()
    repo.json("reopen", answer["item"])
    repo.json("build", answer["item"])
    repo.json("advance", code=4)
    repo.at_terminal("approve")
    assert "test-failing" in repo.refused()  # although the base's code now fails in the same way


OWN = """label = "CHORE"
branch = "chore"

[[phases]]
id = "10-tidy"
title = "Tidy"
writes = "code"
produces = ["why.md"]
checks = ["green"]
run = ["test -e NEWS"]

[[phases]]
id = "08-code-review"
back_to = "10-tidy"
"""


def test_a_teams_own_workflow(repo):
    repo.write(".isdlc/workflows/chore.toml", OWN)
    repo.write(".isdlc/briefs/10-tidy.md", "Tidy up, and say why in `$dir/why.md`.")
    assert f"{DIR}/why.md" in repo.json("build", SLUG, "--workflow", "chore")["brief"]
    assert "why.md does not exist" in repo.refused() and "test -e NEWS" in repo.refused()
    repo.write(f"{DIR}/why.md", "It was untidy.\n")
    repo.write("NEWS", "Tidier.\n")
    assert f"list it in {DIR}/new-files.md" in repo.json("advance", code=3)["notes"][0]
    repo.write(f"{DIR}/new-files.md", "# New files\n\n* `NEWS`\n")
    repo.json("advance")
    assert advance_to(repo)["branch"] == f"chore/CHORE-0001-{SLUG}"


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ('"green"', '"gren"', "phases[0].checks"),
        ('"green"', '"red"', "phases[0].checks"),
        ('["green"]', "[]", "phases[].checks"),
        ('back_to = "10-tidy"', 'back_to = "nowhere"', "phases[1].back_to"),
        ('title = "Tidy"', 'title = "Tidy"\nbrief = "absent"', "phases[0].brief"),
        ('"code"', '"all"', "phases[0].writes"),
        ("produces", "makes", "makes"),
        ('"why.md"', '"../../x"', "phases[0].produces"),
    ],
)
def test_a_mistake_is_reported_by_file_and_key(repo, old, new, key):
    repo.write(".isdlc/workflows/chore.toml", OWN.replace(old, new))
    repo.write(".isdlc/briefs/10-tidy.md", "Tidy up.")
    message = repo.error("build", SLUG, "--workflow", "chore")["message"]
    assert "chore.toml" in message and key in message


def test_the_workflows_start_from_claude_code_too(repo):
    host = Host(repo)
    configure(repo, COVERED)
    repo.write("requirements.txt", "pytest\n")
    assert "2 passed" in host.typed("test run")[0] and "Languages: Python" in host.typed("discover")[0]
    assert "[4] Fix" in host.typed("fix")[0] and "No skills" in host.typed("skill list")[0]
    for words, kind in (
        ("fix it's $(broken)", "fix"),
        ("test generate", "test-generate"),
        ("upgrade pytest", "upgrade"),
    ):
        assert "MANDATORY" in host.typed(words)[1]
        assert host.state()["active_workflow"]["type"] == kind
        host.typed("cancel")
