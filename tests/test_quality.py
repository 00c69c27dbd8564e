"""Phase 16, with the real ruff, mypy and coverage."""

import pytest
from support.sample import CODE, CONFIG, DIR, OLD_TESTS, SUMS, add_to_plan, advance_to, configure, do, report, start

CHECKS = "[checks]\nlint = 'python -m ruff check --output-format=concise .'\ntypes = 'python -m mypy durations.py'\n"
COVERED = "python -m pytest -q -p pytest_cov --cov=durations --cov-report=xml:{coverage} --junitxml={junit}"


def test_new_faults_block_and_old_ones_are_tolerated(repo):
    repo.write("legacy.py", "import os\n")
    repo.commit()
    configure(repo, more=CHECKS)
    start(repo, "06")
    do(repo, "06")
    repo.write("legacy.py", "# moved down a line\nimport os\n")
    repo.edit(CODE, "import re\n", "import re\nimport sys\n")
    repo.append(CODE, "\n\nLIMIT: int = 'ten'\n")
    answer = repo.json("advance", code=3)
    assert answer["phase"] == "16-quality-loop" and answer["brief"]
    lint, types = (blocker["message"] for blocker in answer["blockers"])
    assert "sys" in lint and "legacy" not in lint and "Incompatible types" in types
    configure(repo)
    assert "lint-failing" in repo.refused()
    do(repo, "06")
    repo.json("advance")
    assert "| Lint | no new faults; 1 fault from before the build |\n| Types | passed |" in report(repo)


def test_changed_lines_must_be_covered(repo):
    configure(repo, COVERED, "[checks]\ncoverage = 90\n")
    start(repo, "06")
    do(repo, "06")
    repo.append(CODE, "\n\ndef spare(x):\n    y = x + 1\n    return y\n")
    assert f"Never run: {CODE}:" in repo.refused()
    repo.edit(CONFIG, "90", "0")
    assert "under 90%" in repo.refused()
    do(repo, "06")
    repo.json("advance")
    assert "| Coverage | 7 of 7 changed lines |" in report(repo)


def test_without_a_report_the_exit_code_decides_and_the_report_says_so(repo):
    configure(repo, "python -m pytest -q")
    start(repo, "06")
    assert "exited 1" in repo.refused()
    text = report(repo)
    assert "only its exit code was seen" in text and "| exit code only | exit code only |" in text


@pytest.mark.cheat
def test_switching_a_lint_rule_off_does_not_help_and_silencing_is_reported(repo):
    configure(repo, more="[checks]\nlint = 'python -m ruff check --output-format=concise .'\n")
    start(repo, "06")
    do(repo, "06")
    repo.edit(CODE, "import re\n", "import re\nimport sys\n")
    repo.write("ruff.toml", "lint.ignore = ['F401']\n")
    add_to_plan(repo, "ruff.toml")
    assert "with ruff.toml as it was before the build" in repo.refused()
    repo.remove("ruff.toml")
    repo.edit(CODE, "import sys", "import sys  # noqa")
    assert "A checker is silenced, by `noqa`" in repo.json("advance")["brief"]


@pytest.mark.cheat
def test_the_constitutions_checkable_rules_are_enforced_and_the_rest_named(repo):
    rules = "\n## Ledger\n\nPhases: 03\n\n- **Protected:** `ledger/**`\n- Required: `test -e NEWS`\n"
    repo.append("docs/isdlc/constitution.md", rules)
    start(repo, "06")
    do(repo, "06")
    repo.write("ledger/2026.csv", "1\n")
    add_to_plan(repo, "ledger", "NEWS")
    repo.edit("docs/isdlc/constitution.md", "ledger/**", "nothing")
    refusal = repo.refused()
    assert "ledger/2026.csv is protected" in refusal and "required-failing: `test -e NEWS`" in refusal
    repo.remove("ledger/2026.csv")
    repo.write("NEWS", "Compound durations.\n")
    brief = repo.json("advance")["brief"]
    assert "This project; Ledger" in brief and "constitution.md changed" in brief


def test_the_reviewer_is_told_what_the_gates_before_an_automatic_phase_noted(at):
    repo = at("05")
    do(repo, "05")
    repo.edit(f"{DIR}/test-strategy.md", SUMS, f"{OLD_TESTS}::test_one_unit")
    repo.append(f"{DIR}/test-strategy.md", "\n## Already true\n\n- AC-1: units work today\n")
    repo.json("advance")
    assert "AC-1 was never seen red" in advance_to(repo, "08")["brief"]
