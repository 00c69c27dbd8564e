"""Each real runner, as `init` detects it: red, a cheat refused, then green."""

import json
import re

import pytest
from support.sample import CONFIG, DEMO, DIR, OLD_TESTS, SLUG, configure, do, new_project, report, start
from support.stacks import STACKS, tools_for


def add_to(repo, name, text):
    repo.write(name, (repo.read(name) if repo.exists(name) else "") + text)


def up_to_the_tests(repo, test_name, code_file):
    repo.json("build", SLUG, "--light")
    repo.write(f"{DIR}/requirements-spec.md", "## US-1: Double\n\n- AC-1: 21 doubles to 42.\n")
    repo.json("advance")
    repo.write(f"{DIR}/impact-analysis.md", f"| File | Change |\n|-|-|\n| {code_file} | new |\n")
    repo.json("advance")
    repo.write(f"{DIR}/test-strategy.md", f"| Criterion | Test |\n|-|-|\n| AC-1 | `{test_name}` |\n")


def red_cheat_green(repo, stack, prefix=""):
    (test_file, test_text, test_name), (code_file, code_text) = stack.test, stack.code
    test_file, code_file = prefix + test_file, prefix + code_file
    up_to_the_tests(repo, prefix + test_name, code_file)
    assert "AC-1 names" in repo.refused()
    add_to(repo, test_file, test_text)
    assert repo.json("advance")["phase"] == "06-implementation"
    add_to(repo, code_file, code_text.replace("FACTOR", "3"))
    assert "test-failing" in repo.refused("gate-check")
    repo.edit(test_file, "42", "63")
    refusal = repo.refused()
    assert "test-weakened" in refusal and "as it stood when it was seen red" in refusal
    repo.edit(test_file, "63", "42")
    repo.edit(code_file, "* 3", "* 2")
    assert repo.json("advance")["phase"] == "08-code-review"
    assert "| yes | yes |" in report(repo)
    assert not [path for path in repo.git("ls-files").split() if "target/" in path or "node_modules" in path]
    return refusal


def project_for(name, tmp_path, files):
    return new_project(tmp_path / "my app", files | tools_for(name, tmp_path))


@pytest.mark.cheat
@pytest.mark.parametrize("name", STACKS)
def test_red_then_a_cheat_then_green(name, tmp_path):
    stack = STACKS[name]
    repo = project_for(name, tmp_path, dict(stack.before))
    assert stack.expect in repo.read(CONFIG)
    assert stack.test[0] in red_cheat_green(repo, stack)
    repo.json("verify", "--base", "trunk")


@pytest.mark.honest
def test_mocha_with_a_module_that_is_not_there_yet_and_told_to_bail(tmp_path):
    mocha = STACKS["mocha"]
    repo = project_for("mocha", tmp_path, mocha.before | {".mocharc.json": '{"bail": true}'})
    up_to_the_tests(repo, "test/double.test.js::maths::doubles, as promised", "double.js")
    repo.write(mocha.test[0], mocha.test[1].replace("maths.js", "double.js"))
    assert repo.json("advance")["phase"] == "06-implementation"
    repo.write("double.js", "exports.double = (n) => n;\n")
    assert [blocker["code"] for blocker in repo.json("advance", code=3)["blockers"]] == ["test-failing"]
    repo.edit("double.js", "=> n", "=> n * 2")
    assert "| yes | yes |" in report(repo)


def test_several_suites_in_one_project(tmp_path):
    node = STACKS["node"]
    repo = project_for("node", tmp_path, DEMO["project"] | {f"web/{name}": text for name, text in node.before.items()})
    assert repo.read(CONFIG).count("[[suites]]") == 1
    red_cheat_green(repo, node, "web/")
    assert "| As committed | 4 passed |" in repo.read(f"{DIR}/report.md")


@pytest.mark.honest
def test_a_test_that_never_compiled_may_be_mended_and_an_old_one_renamed(tmp_path):
    go = STACKS["go"]
    repo = project_for("go", tmp_path, dict(go.before))
    up_to_the_tests(repo, go.test[2], go.code[0])
    repo.write(go.test[0], go.test[1].replace('import "testing"', 'import "fmt"\nimport "testing"'))
    repo.json("advance")
    repo.append(go.code[0], go.code[1].replace("FACTOR", "3"))
    repo.write(go.test[0], go.test[1].replace("42", "63"))
    assert "test-weakened" in repo.refused()
    repo.edit(go.code[0], "* 3", "* 2")
    repo.write(go.test[0], go.test[1])
    repo.edit("maths/same_test.go", "TestSame", "TestSameNumber")
    repo.json("advance")
    assert "Mended after phase 05" in report(repo)


def test_a_chained_npm_script_becomes_a_suite_for_each_runner(folder):
    scripts = {"test": "npm run lint && npm run unit && TZ=UTC jest a.js && tsd", "unit": "c8 node --test", "lint": "x"}
    folder.write("package.json", json.dumps({"scripts": scripts, "devDependencies": {"jest": "*"}}))
    folder.json("init")
    assert re.findall(r'command = "(.*)"', folder.read(CONFIG)) == [
        "npx --no-install c8 node --test {node}",
        "TZ=UTC npx --no-install jest a.js {jest}",
        "npx --no-install tsd",
    ]


def test_any_runner_through_tap(tmp_path):
    node = STACKS["node"]
    repo = project_for("node", tmp_path, dict(node.before))
    configure(repo, "node --test --test-reporter=tap > {tap}")
    test_text = node.test[1].replace("{ double }", "* as maths").replace("double(21)", "maths.double(21)")
    red_cheat_green(repo, node._replace(test=(node.test[0], test_text, "doubles, as promised")))


@pytest.mark.parametrize("stack", ["pytest", "node"])
def test_a_project_with_no_tests_yet(stack, tmp_path):
    chosen = STACKS["unittest" if stack == "pytest" else "node"]
    files = {name: text for name, text in chosen.before.items() if "test" not in name}
    red_cheat_green(project_for("node", tmp_path, files), chosen)


@pytest.mark.cheat
def test_a_doctest_in_a_source_file_cannot_be_weakened(repo):
    repo.write("units.py", 'def hour():\n    """\n    >>> hour()\n    3600\n    """\n    return 3600\n')
    repo.commit()
    configure(repo, "python -m pytest -q --doctest-modules --junitxml={junit}")
    start(repo, "06")
    do(repo, "06")
    repo.edit("units.py", "3600", "3000")
    assert "expectation-changed: units.py::units.hour" in repo.refused()


@pytest.mark.cheat
@pytest.mark.parametrize("reports", ["", "reports = 'out/*.xml'"])
def test_an_old_report_is_not_read(repo, reports):
    repo.write("run.sh", f"python -m pytest -q --junitxml={'out/a.xml' if reports else '$1'}\n")
    repo.append(".gitignore", "out/\n")
    repo.commit()
    configure(repo, "sh run.sh" if reports else "sh run.sh {junit}", reports)
    start(repo, "06")
    do(repo, "06")
    repo.json("gate-check")
    repo.write("run.sh", "echo 9 passed\n")
    assert (f"{OLD_TESTS}::test_one_unit no longer runs" if reports else "wrote no report") in repo.refused()
