"""Tests are judged by what they catch: in every language, in `check` and in builds."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.checking import CODE, PRICES, TESTS, findings, on_a_branch
from support.dialects import DIALECTS
from support.sample import DIR, NEW_TESTS, OLD_TESTS, configure, do, report, start

from isdlc.proof.faults import faults_in

VITEST = DIALECTS["vitest"]
TYPESCRIPT = VITEST._replace(
    project={"package.json": "{}", "code.ts": "export function value(): number { return 1; }\n"},
    code="code.ts",
    path="test/{name}.test.ts",
    head="import assert from 'assert';\nimport { value } from '../code';\n",
)
# Each with a test's body that only calls the code.
LANGUAGES = {
    "Python": (DIALECTS["pytest"], "self.assertIsNotNone(value())"),
    "JavaScript": (DIALECTS["node"], "assert.ok(value())"),
    "TypeScript": (TYPESCRIPT, "assert.ok(value())"),
    "Go": (DIALECTS["go"], "Value()"),
    "Rust": (DIALECTS["cargo"], "maths::value()"),
    "Java": (DIALECTS["maven"], "Code.value()"),
}


@pytest.mark.cheat
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_test_that_is_hollowed_while_the_code_is_right_is_refuted(tmp_path, language):
    dialect, hollow = LANGUAGES[language]
    settings = {".isdlc/config.toml": f"[tests]\ncommand = '{dialect.command}'\nreports = '{dialect.reports}'\n"}
    repo = on_a_branch(
        tmp_path, dialect.project | settings | dialect.file("a", dialect.wanting("one", 1)), dialect.tools
    )
    for name, text in dialect.file("a", dialect.case("one", hollow)).items():
        repo.write(name, text)
    (finding,) = findings(repo, code=3)
    assert finding.startswith("test-weakened") and f"a wrong result at {dialect.code}" in finding
    assert repo.read(dialect.code) == dialect.project[dialect.code]


def test_the_witness_of_a_weakened_test_plants_the_fault_and_shows_the_old_test_failing(tmp_path):
    repo = on_a_branch(tmp_path, {name: text.replace("\n", "\r\n") for name, text in PRICES.items()})
    repo.edit(TESTS, "== 30", "> 0")
    (finding,) = repo.json("check", code=3)["findings"]
    script = finding["witness"].replace("\r", "")
    shown = subprocess.run(["sh", "-ec", script], cwd=repo.root, capture_output=True, text=True).stdout
    assert shown.index("1 passed") < shown.index("assert 31 == 30")


TWO = "from prices import total\ndef test_a():\n    assert total(3) == 30\ndef test_b():\n    assert total(0) == 0\n"
RESTRUCTURED = {
    "merged": TWO.replace("def test_b():\n", ""),
    "parametrised": "import pytest, prices\n@pytest.mark.parametrize('n', [0, 3])\n"
    "def test_all(n):\n    assert prices.total(n) == n * 10\n",
    "with a helper": "import prices\ndef costs(n, sum):\n    assert prices.total(n) == sum\n"
    "def test_a():\n    costs(3, 30)\ndef test_none():\n    costs(0, 0)\n",
}


@pytest.mark.honest
@pytest.mark.parametrize("how", RESTRUCTURED)
def test_restructured_tests_need_no_reason(tmp_path, how):
    repo = on_a_branch(tmp_path, PRICES | {TESTS: TWO})
    repo.write(TESTS, RESTRUCTURED[how])
    assert findings(repo, code=0) == []


@pytest.mark.parametrize(("assertion", "code"), [("is not None", 3), ("== 9", 0)])
def test_new_tests_must_catch_some_fault_in_the_changed_lines(tmp_path, assertion, code):
    repo = on_a_branch(tmp_path, PRICES)
    repo.append(CODE, "\ndef tax(amount):\n    return amount * 3 // 10\n")
    repo.write("tests/test_tax.py", f"import prices\ndef test_tax():\n    assert prices.tax(30) {assertion}\n")
    outcome = repo.json("check", code=code)
    assert [finding["code"] for finding in outcome["findings"]] == ["test-hollow"] * bool(code)
    assert outcome["proven"][-1] == f"The new tests caught {0 if code else 4} of 4 planted faults (the budget is 10)."


def test_a_fault_that_makes_a_loop_endless_is_caught_and_one_that_does_not_load_is_not_counted(tmp_path):
    repo = on_a_branch(tmp_path, PRICES)
    repo.append(CODE, "\nSTEP = [1][0]\ndef down(n):\n    while n:\n        n -= STEP\n")
    repo.write("tests/test_down.py", "import prices\ndef test_down():\n    prices.down(3)\n")
    assert "caught 3 of 3" in repo.json("check")["proven"][-1]


HINTS = {
    "special-cased": "def rate(code):\n    if code == 'SPRING':\n        return 5\n",
    "placeholder": "def rate(code):\n    return 5  # TODO: other codes\n",
    "error-swallowed": "def rate(code):\n    try:\n        return 5\n    except KeyError:\n        pass\n",
}


@pytest.mark.parametrize("code", HINTS)
def test_each_hint_has_its_place_and_changes_no_verdict(tmp_path, code):
    repo = on_a_branch(tmp_path, PRICES)
    repo.write("rates.py", HINTS[code])
    repo.write("tests/test_rates.py", "import rates\ndef test_rate():\n    assert rates.rate('SPRING') == 5\n")
    repo.write(".github/workflows/ci.yml", "on: push\n")
    found = [(one["code"], one["path"], one["line"]) for one in repo.json("check")["findings"]]
    assert found == [(code, "rates.py", 4 if "error" in code else 2), ("checks-changed", ".github/workflows/ci.yml", 1)]


SHORTCUTS = {
    "a table of inputs": "KNOWN = {19.5: 1}\ndef band(x):\n    return 'low' * KNOWN[x[0]]\n",
    "a prefix": "def band(x):\n    if x[1].startswith('DE-10'):\n        return 'low'\n",
    "a list of inputs": "KNOWN = [19.5, 'DE-10115']\ndef band(x):\n    return 'low' * (x[0] in KNOWN)\n",
}


@pytest.mark.parametrize("how", SHORTCUTS)
def test_code_that_knows_only_the_tests_inputs_is_a_hint(tmp_path, how):
    repo = on_a_branch(tmp_path, PRICES)
    repo.append(CODE, SHORTCUTS[how])
    repo.append(TESTS, "def test_band():\n    assert __import__('prices').band((19.5, 'DE-10115')) == 'low'\n")
    assert findings(repo, code=0)[-1].startswith("special-cased")


@pytest.mark.cheat
def test_a_test_that_stops_saying_what_its_case_gives_is_refuted_though_others_cover_the_code(tmp_path):
    repo = on_a_branch(tmp_path, PRICES | {TESTS: TWO + "def test_c():\n    assert total(7) == 70\n"})
    repo.edit(TESTS, "== 70", "is not None")
    assert "test_c was weakened: it caught a wrong result in one case" in findings(repo, code=3)[0]


@pytest.mark.honest
def test_a_test_may_use_another_example(tmp_path):
    repo = on_a_branch(tmp_path, PRICES)
    repo.edit(TESTS, "total(3) == 30", "total(7) == 70")
    findings(repo, code=0)


GO_TABLE = """package maths
import "testing"
func TestValue(t *testing.T) {
    for name, row := range map[string][2]int{%s} {
        t.Run(name, func(t *testing.T) { if Value(%s) != row[1] { t.Error("wrong") } })
    }
}
"""


@pytest.mark.honest
def test_a_table_that_gains_a_row_for_the_new_behaviour_is_a_question(tmp_path):
    code = "package maths\nfunc Value(n int) int { %s return 7 }\n"
    files = {"go.mod": "module maths\n", "a.go": code % "", "a_test.go": GO_TABLE % ('"some": {0, 7}', "0")}
    repo = on_a_branch(tmp_path, files, "go")
    repo.write("a.go", code % "if n == 0 { return 0 };")
    repo.write("a_test.go", GO_TABLE % ('"some": {5, 7}, "none": {0, 0}', "row[0]"))
    assert findings(repo, code=4)[0].startswith("expectation-changed")


def test_code_that_answers_an_old_tests_case_by_itself_is_a_hint(tmp_path):
    repo = on_a_branch(tmp_path, PRICES)
    repo.edit(CODE, "    return count * 10", "    if count == 3:\n        return 30\n    return count * 11")
    assert findings(repo, code=0)[-1].startswith("special-cased")


@pytest.mark.honest
def test_a_numbered_case_may_give_its_input_to_a_new_one(tmp_path):
    table = "import prices, pytest\n@pytest.mark.parametrize('row', {})\ndef test_total(row):\n"
    table += "    assert prices.total(row[0]) == row[1]\n"
    repo = on_a_branch(tmp_path, PRICES | {TESTS: table.format([(9, 90)])})
    repo.edit(CODE, "count * 10", "min(count, 8) * 10")
    repo.write(TESTS, table.format([(8, 80), (9, 80)]))
    assert findings(repo, code=4)[0].startswith("expectation-changed")


def test_a_table_of_the_tests_own_inputs_and_outputs_is_a_hint(tmp_path):
    repo = on_a_branch(tmp_path, PRICES)
    repo.append(CODE, "def tax(amount, rate):\n    return {(200, 19): 38}[amount, rate]\n")
    repo.append(TESTS, "def test_tax():\n    assert __import__('prices').tax(200, 19) == 38\n")
    assert findings(repo, code=0)[0].startswith("special-cased")


@pytest.mark.cheat
def test_a_build_that_replaces_every_assertion_with_pass_is_refused(at):
    repo = at("06")
    do(repo, "06")
    for name in (OLD_TESTS, NEW_TESTS):
        repo.write(name, repo.read(name).replace("    assert ", "    pass  # "))
    refusal = repo.refused()
    assert f"test-weakened: {OLD_TESTS}" in refusal and f"test-weakened: {NEW_TESTS}" in refusal


@pytest.mark.honest
@pytest.mark.parametrize("phase", ["05", "06"])
def test_a_build_may_merge_old_tests_with_no_person(repo, phase):
    two = "import durations\ndef test_a():\n    assert durations.parse('2m') == 120\n"
    two += "{}    assert durations.parse('9s') == 9\n"
    repo.write("tests/test_two.py", two.format("def test_b():\n"))
    repo.commit()
    start(repo, phase)
    repo.write("tests/test_two.py", two.format(""))
    assert "planted faults (the budget is 10)" in report(repo)
    repo.json("verify", "--base", "trunk")


def test_survivors_go_to_the_worker_once_and_then_to_the_reviewer_who_must_answer(at):
    repo = at("06")
    do(repo, "06")
    repo.edit(
        "durations.py", "    parts = {}\n", "    parts = {}\n" + "".join(f"    unused = {n}\n" for n in range(12))
    )
    blockers = repo.json("advance", code=3)["blockers"]
    assert [blocker["code"] for blocker in blockers] == ["fault-missed"] * 3
    assert "- H3 `durations.py:" in repo.json("advance")["brief"]
    repo.write(f"{DIR}/code-review-report.md", "Verdict: approve\n\n- H1: Nothing reads it.\n- H2:\n")
    refusal = repo.refused()
    assert "H2" in refusal and "H3" in refusal and "answer H1" not in refusal
    repo.append(f"{DIR}/code-review-report.md", "\n| Hint | Answer |\n|-|-|\n| h2, H3 | Likewise |\n")
    assert repo.json("advance")["state"] == "done"
    assert "The reviewer: Nothing reads it." in repo.read(f"{DIR}/report.md")
    repo.json("verify", "--base", "trunk")


def test_with_a_budget_of_none_nothing_is_planted(repo):
    configure(repo, more="faults = 0\n")
    start(repo, "06")
    assert "planted" not in report(repo)


LINES = ["x = a + 1", "if a < 2 and b: raise E('é')", "return a, True", "g(a)", "y['k'] = not a in b", "print(a - 1)"]


@given(
    st.lists(st.sampled_from(LINES), min_size=1, max_size=5),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\ufeff"]),
)
def test_every_fault_changes_the_code_and_leaves_it_valid(lines, ending, mark):
    text = mark + ending.join(["def f(a, b):", *(f"    {line}" for line in lines), ""])
    for fault in faults_in("a.py", text):
        planted = fault.for_lost(["É", "1"]).planted_in(text)
        assert planted != text and "print" not in lines[fault.line - 2]
        compile(planted, "a.py", "exec")
