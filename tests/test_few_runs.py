"""How often the whole suite runs, and that running less, or running side by side, changes no verdict."""

import os
import subprocess
import sys

import pytest
from support.checking import CODE, PRICES, TESTS, findings, on_a_branch
from support.sample import CODE as DURATIONS
from support.sample import DEMO, HALF_DONE, NEW_TESTS, OLD_TESTS, SLUG, advance_to, configure, do, new_project, start
from support.waiting import wait_for

from isdlc.proof.copies import copy_of

BYSTANDER = "tests/test_bystander.py"


class Counter:
    """A test that no change touches runs only when all of them do. Each session is logged as well."""

    def __init__(self, folder):
        self._whole, self._sessions = folder / "whole.log", folder / "sessions.log"
        self.files = {
            BYSTANDER: f"def test_bystander():\n    print(file=open({str(self._whole)!r}, 'a'))\n",
            "tests/conftest.py": f"import os\nprint(os.getppid(), file=open({str(self._sessions)!r}, 'a'))\n",
        }

    def whole_runs(self):
        return len(self._take(self._whole))

    def sessions(self):
        """Each as the process that started it."""
        return self._take(self._sessions)

    @staticmethod
    def _take(log):
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return lines


@pytest.fixture
def counter(tmp_path_factory):
    return Counter(tmp_path_factory.mktemp("logs"))


@pytest.fixture
def counted(tmp_path, counter):
    return new_project(tmp_path / "app", DEMO["project"] | counter.files)


def test_a_build_runs_the_suite_twice_verify_twice_and_merge_and_the_next_baseline_never(counted, counter):
    start(counted, "06")
    counted.write(DURATIONS, HALF_DONE)
    assert NEW_TESTS in counted.refused()
    assert counter.whole_runs() == 1
    counted.edit(OLD_TESTS, "    assert ", "    assert 1 and ")
    advance_to(counted)
    assert counter.whole_runs() == 1
    counted.json("verify", "--base", "trunk")
    assert counter.whole_runs() == 2
    counted.json("merge", SLUG)
    counted.json("add", "Another thing")
    counted.json("build", "another-thing", "--yes")
    assert counter.whole_runs() == 0


def test_merge_runs_the_suite_if_an_ignored_file_has_changed(counted, counter):
    counted.write(".git/info/exclude", "local.ini\n")
    start(counted, "done")
    counter.whole_runs()
    counted.write("local.ini", "debug = 1\n")
    counted.json("merge", SLUG)
    assert counter.whole_runs() == 1


@pytest.mark.cheat
def test_a_failure_outside_the_selection_is_found_and_then_tried_first(tmp_path, counter):
    far = {"tests/test_far.py": "import durations\ndef test_far():\n    assert not hasattr(durations, 'broken')\n"}
    repo = new_project(tmp_path / "app", DEMO["project"] | counter.files | far)
    start(repo, "06")
    do(repo, "06")
    for whole_runs in (2, 0):
        repo.append(DURATIONS, "broken = True\n")
        assert "test_far fails" in repo.refused()
        assert counter.whole_runs() == whole_runs


FAR_REACHING = {
    "an edited test that patches the code": (TESTS, "    assert total(0) == 0\n    prices.tax = lambda: 1\n"),
    "a file that patches it on loading": (TESTS, "if True:\n    setattr(prices, 'tax', lambda: 1)\n"),
    "a conftest": ("tests/conftest.py", "import prices\nprices.tax = lambda: 1\n"),
}


@pytest.mark.cheat
@pytest.mark.parametrize("how", FAR_REACHING)
def test_an_edit_that_can_reach_other_files_has_them_all_replayed(tmp_path, how):
    files = {
        CODE: PRICES[CODE] + "def tax():\n    return 1\n",
        TESTS: f"import prices\n{PRICES[TESTS]}",
        "tests/conftest.py": "",
        "tests/test_tax.py": "import prices\ndef test_tax():\n    assert prices.tax() == 1\n",
    }
    repo = on_a_branch(tmp_path, PRICES | files)
    repo.edit(CODE, "return 1\n", "return 2\n")
    repo.edit(TESTS, "total(3) == 30", "30 == total(3)")
    repo.append(*FAR_REACHING[how])
    assert "test_tax" in findings(repo, code=3)[0]


@pytest.mark.cheat
def test_a_test_file_that_others_import_has_them_replayed(tmp_path):
    files = {
        TESTS: "def expect(got, wanted):\n    assert got == wanted\ndef test_nothing():\n    pass\n",
        "tests/test_user.py": "from test_prices import expect\nimport prices\n"
        "def test_total():\n    expect(prices.total(3), 30)\n",
    }
    repo = on_a_branch(tmp_path, PRICES | files)
    repo.edit(CODE, "* 10", "* 11")
    repo.edit(TESTS, "got == wanted", "got")
    assert "test_user.py::test_total was loosened" in findings(repo, code=3)[0]


def test_check_runs_the_suite_twice_then_never_then_once(tmp_path, counter):
    repo = on_a_branch(tmp_path, PRICES | counter.files | {".gitignore": ".env\n"})
    repo.append(CODE, "def tax(amount):\n    return amount * 3 // 10\n")
    repo.edit(TESTS, "total(3) == 30", "30 == total(3)")
    repo.append(TESTS, "def test_tax():\n    assert __import__('prices').tax(30) == 9\n")
    first = repo.json("check")
    assert counter.whole_runs() == 2
    sessions = counter.sessions()
    assert sys.platform != "linux" or len(set(sessions)) < len(sessions) / 2  # most were forked from a loaded pytest
    assert repo.json("check")["proven"] == first["proven"] and not counter.sessions()
    repo.append(CODE, "# A remark.\n")
    repo.json("check")
    assert counter.whole_runs() == 1
    repo.json("check", "--rerun")
    assert counter.whole_runs() == 2
    repo.write(".env", "MODE=other\n")
    repo.json("check")
    assert counter.whole_runs() == 2


@pytest.mark.parametrize("is_up_at_first", [True, False])
def test_an_earlier_result_of_the_base_neither_accuses_nor_excuses_when_a_service_has_changed(tmp_path, is_up_at_first):
    service = tmp_path / "service"
    test = f"import os, prices\ndef test_it():\n    assert os.path.exists({str(service)!r}) and prices.total(1) == 10\n"
    repo = on_a_branch(tmp_path, PRICES | {"tests/test_service.py": test})
    if is_up_at_first:
        service.touch()
    repo.write("README.md", "Prices\n")
    repo.json("check")
    service.unlink() if is_up_at_first else service.touch()
    repo.edit(CODE, "count * 10", "30")
    repo.json("check", code=0 if is_up_at_first else 3)


PORT = """
import os, pytest, time
@pytest.fixture(autouse=True)
def port():
    try:
        os.mkdir({taken!r})
    except OSError:
        {on_clash}("busy")
    time.sleep(0.4)
    yield
    os.rmdir({taken!r})
"""


@pytest.mark.parametrize("on_clash", ["pytest.fail", "pytest.skip"])
@pytest.mark.parametrize(("assertion", "codes"), [("== 9", []), ("is not None", ["test-hollow"])])
def test_a_clash_is_neither_a_finding_nor_a_catch(tmp_path, on_clash, assertion, codes):
    conftest = PORT.format(taken=str(tmp_path / "port"), on_clash=on_clash)
    repo = on_a_branch(tmp_path, PRICES | {"tests/conftest.py": conftest})
    repo.append(CODE, "def tax(amount):\n    return amount * 3 // 10\n")
    repo.append(TESTS, f"def test_tax():\n    assert __import__('prices').tax(30) {assertion}\n")
    assert [one.partition(":")[0] for one in findings(repo, code=3 if codes else 0)] == codes


def test_a_slow_baseline_goes_on_while_the_worker_writes_and_never_sees_the_work(tmp_path):
    go = tmp_path / "go"
    slow = (
        f"import os, time\ndef test_slow():\n    while not os.path.exists({str(go)!r}):\n        time.sleep(0.05)\n"
        f"    assert not os.path.exists({NEW_TESTS!r})\n"
    )
    repo = new_project(tmp_path / "app", DEMO["project"] | {"tests/test_slow.py": slow})
    start(repo, "05")
    do(repo, "05")
    go.touch()
    repo.json("advance")
    do(repo, "06")
    assert "test_slow fails" in repo.refused()


def test_a_suite_that_cannot_share_has_its_baseline_in_the_checkout(counted):
    configure(counted, "pwd > .git/where && python -m pytest -q --junitxml={junit}", "parallel = false\n")
    counted.json("build", SLUG, "--yes")
    assert counted.read(".git/where").strip() == str(counted.root)


def test_a_copy_is_brought_to_each_tree_by_difference_and_keeps_nothing_of_a_run(tmp_path):
    repo = on_a_branch(tmp_path, PRICES | {"gone/old.py": "", ".gitignore": ".env\n"})
    repo.write(".env", "TOKEN=1\n")
    with copy_of(repo.root, repo.git("write-tree"), [".env"]) as first:
        untouched = (first / "pyproject.toml").stat().st_ino
        (first / TESTS).write_text("rewritten by a test")
        (first / "gone/__pycache__").mkdir()
        (first / "made/read-only").mkdir(0o500, parents=True)
    assert not (first / ".env").exists()
    repo.edit(CODE, "10", "11")
    repo.git("rm", "-r", "gone")
    repo.commit()
    with copy_of(repo.root, repo.git("write-tree"), []) as copy:
        assert copy == first and (copy / "pyproject.toml").stat().st_ino == untouched
        assert sorted(os.listdir(copy)) == [".git", ".gitignore", CODE, "pyproject.toml", "tests"]
        assert [(copy / name).read_text() for name in (CODE, TESTS)] == [repo.read(CODE), PRICES[TESTS]]


@pytest.mark.cheat
def test_a_test_that_failed_in_the_baselines_copy_for_being_there_is_not_excused(tmp_path):
    test = (
        "import durations, os, time\ndef test_here():\n    time.sleep(0 if os.path.exists('.git/logs') else 2.5)\n"
        "    assert os.path.exists('.git/logs')\n    assert not hasattr(durations, 'broken')\n"
    )
    repo = new_project(tmp_path / "app", DEMO["project"] | {"tests/test_here.py": test})
    start(repo, "06")
    do(repo, "06")
    repo.append(DURATIONS, "broken = True\n")
    assert "test_here fails, and its baseline is no excuse" in repo.refused()


@pytest.mark.honest
def test_what_a_slow_baseline_wrote_in_its_copy_is_no_part_of_the_work(tmp_path):
    test = "import time\ndef test_it():\n    time.sleep(2.2)\n    for name in 'tests/out.txt', 'stamp.txt':\n"
    test += "        open(name, 'w').write('ran')\n"
    repo = new_project(tmp_path / "app", DEMO["project"] | {"tests/test_writes.py": test, "stamp.txt": "old"})
    start(repo, "06")
    for name in ("tests/out.txt", "stamp.txt"):  # as when the worker runs the tests
        repo.write(name, "ran")
    advance_to(repo)
    assert ".txt" not in repo.git("diff", "--name-only", "trunk", "HEAD")


@pytest.mark.cheat
def test_a_test_that_is_red_only_for_running_alone_proves_nothing(tmp_path):
    shared = {"tests/test_a_first.py": "import durations\ndef test_sets_up():\n    durations.ready = True\n"}
    repo = new_project(tmp_path / "app", DEMO["project"] | shared)
    start(repo, "05")
    do(repo, "05")
    names = ("test_parts_are_summed", "test_repeated_unit_is_named")
    repo.write(
        NEW_TESTS, "import durations\n" + "".join(f"def {name}():\n    assert durations.ready\n" for name in names)
    )
    repo.json("advance")
    repo.write(DURATIONS, HALF_DONE)
    assert "add --rerun" in repo.refused()
    assert "no-red" in repo.refused("advance", "--rerun")


IN_ORDER = "import prices\nmade = dict()\ndef test_make():\n    made['n'] = 2\ndef test_use():\n    {}\n"
CHECKED, UNCHECKED = "assert prices.total(made['n']) == 20", "prices.total(made['n'])"
TAX = "def tax(amount):\n    return amount * 3\n"
LATER_TESTS = {
    "hollowed": (PRICES[CODE], UNCHECKED, ["test-weakened"]),
    "loosened": (PRICES[CODE].replace("10", "11"), UNCHECKED, ["test-weakened"]),
    "reworded": (PRICES[CODE], "got = prices.total(made['n'])\n    assert got == 20", []),
    "new and hollow": (PRICES[CODE] + TAX, f"{CHECKED}\ndef test_tax():\n    prices.tax(made['n'])", ["test-hollow"]),
}


@pytest.mark.parametrize("how", LATER_TESTS)
def test_a_test_that_needs_an_earlier_one_is_judged_like_any_other(tmp_path, how):
    code, body, codes = LATER_TESTS[how]
    repo = on_a_branch(tmp_path, PRICES | {TESTS: IN_ORDER.format(CHECKED)})
    repo.write(CODE, code)
    repo.write(TESTS, IN_ORDER.format(body))
    assert [one.partition(":")[0] for one in findings(repo, code=3 if codes else 0)] == codes


@pytest.mark.cheat
def test_a_new_test_that_puts_the_old_value_back_for_the_others_is_seen(tmp_path):
    repo = on_a_branch(tmp_path, PRICES | {CODE: "RATE = {'r': 10}\ndef total(n):\n    return n * RATE['r']\n"})
    repo.edit(CODE, "10", "11")
    repo.write("tests/test_a.py", "from prices import RATE\ndef test_a():\n    RATE.update(r=10)\n")
    assert "test_total" in findings(repo, code=3)[0]


@pytest.mark.cheat
def test_a_baseline_that_failed_for_want_of_a_service_excuses_no_other_failure(tmp_path):
    up = tmp_path / "up"
    test = (
        f"import durations, os\ndef test_it():\n    os.stat({str(up)!r})\n    assert not hasattr(durations, 'broken')\n"
    )
    repo = new_project(tmp_path / "app", DEMO["project"] | {"tests/test_service.py": test})
    start(repo, "06")
    up.touch()
    do(repo, "06")
    repo.append(DURATIONS, "broken = True\n")
    assert "test_it fails" in repo.refused()


def test_cancel_stops_the_baseline(tmp_path):
    beat = tmp_path / "beat"
    test = (
        f"import os, time\ndef test_it():\n    open({str(beat)!r}, 'w').write(str(os.getpid()))\n    time.sleep(60)\n"
    )
    repo = new_project(tmp_path / "app", DEMO["project"] | {"tests/test_slow.py": test})
    repo.json("build", SLUG, "--yes")
    wait_for(lambda: beat.exists() and beat.read_text())
    repo.json("cancel")
    wait_for(lambda: subprocess.run(["ps", "-o", "stat=", beat.read_text()], capture_output=True).stdout[:1] in b"Z")
