"""Phase 16, with the real ruff, mypy and coverage."""

from support.sample import CODE, CONFIG, configure, do, report, start

from isdlc.gates.coverage import read_coverage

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


def test_lcov_is_read(tmp_path):
    (tmp_path / "lcov").write_bytes(b"TN:\r\nSF:src\\a.js\r\nDA:1,4\r\nDA:2,0,sum\r\nend_of_record\r\n")
    assert read_coverage(tmp_path / "lcov") == {"src/a.js": {1: True, 2: False}}


def test_without_a_report_the_exit_code_decides_and_the_report_says_so(repo):
    configure(repo, "python -m pytest -q")
    start(repo, "06")
    assert "exited 1" in repo.refused()
    assert "only its exit code was seen" in report(repo)
