"""Every runner, for real, through the same cases."""

import json

import pytest
from support.dialects import DIALECTS
from support.repo import Repo
from support.stacks import tools_for

from isdlc.project.config import Suite
from isdlc.runners import results
from isdlc.runners.suites import Place, run_suites
from isdlc.runners.table import RUNNERS, runner_of

# These know only a report's format, and so cannot ask the program that writes it for some of its tests.
RUN_EVERYTHING = ("junit", "tap")


class Project(Repo):
    def __init__(self, name, tmp_path):
        super().__init__(tmp_path / "my app")
        self.name, self.dialect = name, DIALECTS[name]
        self.add(tools_for(self.dialect.tools, tmp_path) | self.dialect.project)

    def add(self, files):
        for name, text in files.items():
            self.write(name, text)

    def run_suite(self, only=None):
        run = results.Run(tree="", at="")
        suite = Suite(self.dialect.command, reports=self.dialect.reports)
        run_suites([suite], Place(self.root, {}, 120, lambda _: None, str), run, only)
        return run


@pytest.fixture(params=RUNNERS)
def project(request, tmp_path):
    return Project(request.param, tmp_path)


def named(run, word):
    return [result for result in run.tests if word in "::".join(result.test.name)]


def outcomes(run, word):
    return sorted(result.outcome for result in named(run, word))


@pytest.mark.parametrize("name", RUNNERS)
def test_each_dialect_is_read_by_its_own_runner(name):
    assert runner_of(Suite(DIALECTS[name].command, reports=DIALECTS[name].reports)) is RUNNERS[name]


def test_a_crash_is_no_pass_and_hides_nothing(project):
    dialect = project.dialect
    project.add(dialect.file("one", dialect.case("crashes", dialect.crashes), dialect.wanting("later", 2)))
    run = project.run_suite()
    assert "passed" not in outcomes(run, "crashes") + outcomes(run, "later")
    is_told = run.fault or run.unfinished or run.load_errors or (run.failures and not outcomes(run, "crashes"))
    assert is_told or (outcomes(run, "crashes") and outcomes(run, "later")), run
    if project.name in ("pytest", "unittest", "mocha", "go"):  # which are run again, without the test that crashed
        assert outcomes(run, "crashes") == outcomes(run, "later") == ["failed"]


def test_a_failing_set_up_fails_its_tests(project):
    dialect = project.dialect
    project.add(dialect.file("one", dialect.set_up(dialect.wanting("behind", 1))))
    run = project.run_suite()
    assert not run.fault
    assert outcomes(run, "behind") == ["failed"] or (run.load_errors and not outcomes(run, "behind")), run


def test_a_file_that_does_not_load_is_told(project):
    dialect = project.dialect
    project.add(broken := dialect.file("one", dialect.wanting("inside", 1), "))) not code\n"))
    run = project.run_suite()
    assert not run.fault and not outcomes(run, "inside")
    assert run.load_error_over(results.TestId(0, *broken, ("inside",))) or (project.name == "tap" and run.failures), run


def test_two_tests_of_one_name_stay_two(project):
    project.add(project.dialect.file("one", project.dialect.twins))
    run = project.run_suite()
    leaves = [one for one in named(run, "twin") if project.name != "go" or one.test.name[1:]]
    assert sorted(result.outcome for result in leaves) == ["failed", "passed"], run
    assert len({result.test for result in leaves}) == 2


def test_a_selection_runs_what_was_asked_for(project):
    dialect = project.dialect
    project.add(dialect.file("one", dialect.wanting("wanted", 1)) | dialect.file("two", dialect.wanting("other", 2)))
    whole = project.run_suite()
    assert (outcomes(whole, "wanted"), outcomes(whole, "other")) == (["passed"], ["failed"])
    (wanted,) = named(whole, "wanted")
    run = project.run_suite([wanted.test])
    assert not run.fault and run.outcome(wanted.test) == "passed"
    assert bool(named(run, "other")) == (project.name in RUN_EVERYTHING)


def test_an_old_failure_excuses_only_itself(project):
    dialect = project.dialect
    project.add(dialect.file("one", dialect.wanting("already", 5), dialect.wanting("newly", 1)))
    settings = f"[tests]\ncommand = {json.dumps(dialect.command)}\nreports = '{dialect.reports}'\n"
    project.write(".isdlc/config.toml", settings)
    project.git("init")
    project.commit()
    project.edit(dialect.code, "1", "2")
    outcome = project.json("check", code=3)
    (finding,) = outcome["findings"]
    assert finding["code"] == "test-failing" and "newly" in finding["message"]
    assert "already" in outcome["not_proven"][0]
