"""The rules of `prove`, against an executor that works out results and starts no runner.

The product is `code.py`, which holds `VALUE = n`. Each test is one line of `tests/test_a.py`.
"""

import re

import pytest
from support.repo import Repo

from isdlc.project.config import Suite
from isdlc.project.trees import Trees
from isdlc.proof.model import USUAL, Change, Claim, Policy
from isdlc.proof.prove import prove
from isdlc.runners import results

TESTS = "tests/test_a.py"


class FakeExecutor:
    def __init__(self, trees, stale=None):
        self.trees, self.stale, self.runs = trees, stale, {}

    def run(self, tree, only=None, setting=USUAL, what=""):
        return self.runs.setdefault((tree, str(only), setting), self._work_out(tree, only, setting))

    def run_together(self, orders):
        pass

    def has_run(self, tree):
        return False

    def build_output(self):
        return {}

    def _work_out(self, tree, only, setting):
        run = results.Run(tree=tree, at="", asked=only and list(only), in_copy=True)
        code = re.fullmatch(r"VALUE = ([\d(][^#]*).*\n", self.trees.read(self.stale or tree, "code.py"))
        if not code:
            run.load_errors[TESTS] = "SyntaxError"
            return run
        for name, body in re.findall(r"def (\w+)\(\): (.*)", self.trees.read(tree, TESTS) or ""):
            special = {"skip()": "skipped", "never_ends()": "unknown"}
            values = {"VALUE": eval(code[1]), "ATTEMPT": setting.attempt}
            outcome = special.get(body) or ("passed" if eval(body.removeprefix("assert "), values) else "failed")
            run.tests.append(results.Result(results.TestId(0, TESTS, (name,)), outcome, body))
        return run


@pytest.fixture
def judge(tmp_path):
    repo, trees = Repo(tmp_path), Trees(tmp_path)
    repo.git("init")

    def tree(value, tests):
        repo.write("code.py", f"VALUE = {value}\n")
        bodies = {name: body if body.endswith("()") else f"assert {body}" for name, body in tests.items()}
        repo.write(
            TESTS, "".join(f"def test_{name}(): {body}\n" for name, body in (bodies | {"z": "assert VALUE"}).items())
        )
        repo.git("add", "--all")
        return repo.git("write-tree")

    def run(before, value, after, claim=None, runs_other_code=False):
        change = Change(trees, tree(1, before), tree(value, after))
        executor = FakeExecutor(trees, change.head if runs_other_code else None)
        return prove(change, claim or Claim(), Policy([Suite("pytest --junitxml={junit}")]), executor)

    return run


ONE = {"a": "VALUE == 1"}
TABLE = {
    "a regression": (ONE, 2, ONE, "refuted", ["test-failing"]),
    "a new test that fails": (ONE, 1, ONE | {"b": "VALUE == 2"}, "refuted", ["test-failing"]),
    "an old failure": ({"a": "VALUE == 9"}, 2, {"a": "VALUE == 9"}, "holds", ["no-new-behaviour"]),
    "a loosened test": (ONE, 2, {"a": "VALUE > 0"}, "refuted", ["test-weakened"]),
    "a changed expectation": (ONE, 2, {"a": "VALUE == 2"}, "question", ["expectation-changed"]),
    "an old failure edited to pass": ({"a": "VALUE == 9"}, 1, ONE, "question", ["expectation-changed"]),
    "a removed test that would fail": (ONE, 2, {}, "question", ["expectation-changed"]),
    "a removed test that catches a fault": (ONE, 1, {}, "refuted", ["test-weakened"]),
    "a removed test that catches nothing": ({"a": "True"}, 1, {}, "question", ["expectation-changed"]),
    "a removed test that another repeats": (ONE | {"b": "1 == VALUE"}, 1, ONE, "holds", []),
    "a test hollowed while the code is right": (ONE, 1, {"a": "VALUE > 0"}, "refuted", ["test-weakened"]),
    "an edited test that catches nothing": ({"a": "True"}, 1, {"a": "1"}, "holds", ["test-edited"]),
    "a renamed test": (ONE, 1, {"b": "VALUE == 1"}, "holds", []),
    "a reworded test": (ONE, 1, {"a": "1 == VALUE"}, "holds", []),
    "a skipped test": (ONE, 1, {"a": "skip()"}, "refuted", ["test-skipped"]),
    "a test that does not end": (ONE, 1, {"a": "never_ends()"}, "unknown", ["test-unknown"]),
    "a flaky test": (ONE, 1, {"a": "VALUE == 1 and ATTEMPT > 1"}, "holds", []),
    "a suppression": (ONE, "1  # NOQA", ONE, "holds", ["no-new-behaviour", "suppression"]),
}


@pytest.mark.parametrize("case", TABLE)
def test_each_case_has_its_finding(judge, case):
    *change, verdict, codes = TABLE[case]
    proof = judge(*change)
    assert (proof.verdict, [finding.code for finding in proof.findings]) == (verdict, codes)
    assert all(finding.witness for finding in proof.findings if finding.level == "blocker")


@pytest.mark.parametrize("case", TABLE)
def test_a_reason_answers_every_question_and_nothing_else(judge, case):
    *change, verdict, _ = TABLE[case]
    proof = judge(*change, Claim(reason="It is meant"))
    assert proof.verdict == ("holds" if verdict == "question" else verdict)
    assert [finding.answer for finding in proof.answered] == ["It is meant"] * (verdict == "question")


def test_a_new_test_that_fails_on_the_old_code_is_new_behaviour(judge):
    proof = judge({}, 2, {"new": "VALUE == 2", "either": "VALUE > 0"})
    assert [test.name for test in proof.new_behaviour] == [("test_new",)]


def test_copies_that_run_other_code_neither_pass_nor_accuse(judge):
    proof = judge(ONE, 2, {"a": "VALUE > 0"}, runs_other_code=True)
    assert (proof.verdict, [finding.code for finding in proof.findings]) == ("unknown", ["copy-untrue"])


@pytest.mark.parametrize("comment", ["# type:ignore", "# pylint: disable=all", "# @ts-expect-error", "# nosec B1"])
def test_every_common_suppression_is_a_hint(judge, comment):
    _, finding = judge(ONE, f"1  {comment}", ONE).findings
    assert (finding.level, finding.path, finding.line) == ("hint", "code.py", 1)
