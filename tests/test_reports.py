"""Reports in forms that the installed runners do not write, and how a written name finds its test."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from isdlc.project.config import Suite
from isdlc.proof.names import means
from isdlc.runners import go, junit, results, tap
from isdlc.runners.coverage import read_coverage
from isdlc.runners.events import read_events
from isdlc.runners.runner import Request


def read(runner, folder, text):
    (folder / "report").write_text(text, "utf-8")
    return runner.read(Request(Suite("any"), folder, folder), [])


def outcomes(report):
    return {str(test): result.outcome for test, result in report.results.items()}


def test_tap_directives_and_a_broken_plan(tmp_path):
    text = "1..4\nok 1 - a \\# b\nnot ok 2 c\n  ---\n  output: |\n    ok 9 - not a test\n  ...\n"
    text += "ok 3 # SKIP no\nnot ok 4 - d # todo\n"
    assert outcomes(read(tap, tmp_path, text)) == {"a # b": "passed", "c": "failed", "3": "skipped", "d": "skipped"}
    assert read(tap, tmp_path, "1..3\nok 1\n").unfinished


@pytest.mark.parametrize("inner", ["1..2\n    ok 1 - a", "1..1\n    Bail out! no database"])
def test_a_tap_subtest_that_is_cut_short_fails(tmp_path, inner):
    report = read(tap, tmp_path, f"# Subtest: group\n    {inner}\nok 1 - group\n1..1\n")
    assert outcomes(report)["group"] == "failed"


@pytest.mark.parametrize("status", ["disabled", "notrun"])
def test_a_junit_case_that_did_not_run_is_skipped(tmp_path, status):
    text = f'<testsuite><testcase name="a" classname="a" status="{status}"><system-out/></testcase></testsuite>'
    assert list(outcomes(read(junit, tmp_path, text)).values()) == ["skipped"]


def test_go_from_1_24_reports_build_failures_as_events(tmp_path):
    (tmp_path / "go.mod").write_text("module m\n")
    events = '{"ImportPath":"m/p [m/p.test]","Action":"build-output","Output":"p/a_test.go:5:2: undefined: X\\n"}\n'
    events += '{"ImportPath":"m/p [m/p.test]","Action":"build-fail"}\n{"Action":"fail","Package":"m/p"}\n'
    assert read(go, tmp_path, events).load_errors == {"p": "p/a_test.go:5:2: undefined: X"}


def test_coverage_honours_its_source_and_reports_merge(tmp_path):
    for name in ("core.py", "pkg/core.py", "pkg/sub/core.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    unit = '<class filename="{}"><line number="{}" hits="0"/></class>'
    units = unit.format("core.py", 1) + unit.format("sub/core.py", 7)
    xml = f"<coverage><source>{tmp_path}/pkg</source>{units}</coverage>"
    hits = {}
    for text in (xml, "TN:\r\nSF:pkg\\core.py\r\nDA:1,4\r\nDA:2,0,sum\r\nend_of_record\r\n"):
        (tmp_path / "report").write_bytes(text.encode())
        read_coverage(tmp_path / "report", tmp_path, tmp_path, hits)
    assert hits == {"pkg/core.py": {1: True, 2: False}, "pkg/sub/core.py": {7: False}}


@given(st.integers(0, 400))
def test_events_that_are_cut_anywhere_never_read_as_a_whole_pass(tmp_path_factory, length):
    lines = [
        f'{{"key": {n}, "file": "t", "name": ["t{n}"], "outcome": "{outcome}"}}\n'
        for outcome in ("collected", "passed")
        for n in (1, 2)
    ]
    whole = "".join(lines) + '{"outcome": "end"}'
    file = tmp_path_factory.getbasetemp() / "events"
    file.write_text(whole[:length])
    with contextlib.suppress(ValueError):
        assert bool(read_events(file).unfinished) == (length < len(whole))


word = st.text("ab_", min_size=1, max_size=3)


@given(word, word, word, word)
def test_a_name_means_its_test_and_no_longer_one(folder_name, group, function, case):
    test = results.TestId(0, f"{folder_name}/t.py", (f"{group.upper()}X", f"x{function}"), f"[{case}]")
    names = (str(test), f"x{function}", test.file, f"t.py > x{function}", f"{folder_name}.t.{group.upper()}X")
    assert all(means(name, test) for name in names)
    assert not means(f"x{function}a", test) and not means(f"x{function}[{case}a]", test)
