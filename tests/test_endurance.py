"""Flaky suites, long suites, a moving base, and being killed."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from support.killing import kill_at_write
from support.repo import ISDLC, Repo
from support.sample import CODE, NEW_TESTS, OLD_TESTS, SLUG, advance_to, configure, do, report, start
from support.waiting import wait_for


@pytest.mark.honest
def test_a_flaky_test_is_rerun_and_reported(repo, tmp_path):
    once = f"import os\ndef test_network():\n    if os.path.exists(hiccup := '{tmp_path}/hiccup'):\n"
    repo.write("tests/test_flaky.py", once + "        os.remove(hiccup)\n        assert False\n")
    repo.commit()
    start(repo, "06")
    (tmp_path / "hiccup").touch()
    assert "having both failed and passed: tests/test_flaky.py::test_network" in report(repo)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_long_gate_outlasts_a_time_out_but_not_ctrl_c(repo, tmp_path, how):
    runs, hold = tmp_path / "runs", tmp_path / "hold"
    # A signal in the instant before a run's watcher has started would leave that run behind.
    wait = f"[ -e {hold} ] && sleep 1; echo run >> {runs}; while [ -e {hold} ]; do sleep 0.05; done"
    configure(repo, f"{wait}; python -m pytest -q --junitxml={{junit}}", "faults = 0\n")
    start(repo, "06")
    state = json.loads(repo.read(".isdlc/state.json"))
    state["active_workflow"]["checkpoints"]["seconds"] = 600
    repo.write(".isdlc/state.json", json.dumps(state))
    do(repo, "06")
    hold.touch()
    gate = subprocess.Popen([*ISDLC, "advance"], cwd=repo.root, start_new_session=True)
    wait_for(lambda: runs.read_text().count("run") == 3)
    os.killpg(gate.pid, how)
    gate.wait()
    if how == signal.SIGINT:
        wait_for(lambda: subprocess.run(["pgrep", "-f", str(hold)], capture_output=True).returncode)
    hold.unlink()
    code, screen = repo.at_terminal("advance")
    assert code == 0 and "06-implementation passed" in screen
    assert runs.read_text().count("run") == (4 if how == signal.SIGKILL else 5)


@pytest.mark.honest
def test_merging_the_base_branch_midway_is_not_the_builds_change(at):
    repo = at("06")
    do(repo, "06")
    repo.commit()
    branch = repo.git("branch", "--show-current")
    repo.git("switch", "trunk")
    repo.edit(OLD_TESTS, "def test_one_unit", "def retired_by_a_colleague")
    repo.write("theirs.py", "x = 1\n")
    repo.commit()
    repo.git("switch", branch)
    repo.git("merge", "--no-edit", "trunk")
    text = report(repo)
    assert "merged in midway" in text and "theirs.py" not in text
    repo.json("verify", "--base", "trunk")


@pytest.mark.honest
def test_what_the_tests_write_is_not_committed(repo):
    repo.write("tests/test_log.py", "import time\ndef test_log():\n    open('run.log', 'w').write(str(time.time()))\n")
    repo.commit()
    start(repo, "done")
    assert "run.log" not in repo.git("ls-files")


def users_files(repo):
    return {name: repo.read(name) for name in (CODE, OLD_TESTS, NEW_TESTS) if repo.exists(name)}


@pytest.mark.parametrize(
    ("phase", "following"), [("", "01"), ("01", "02"), ("02", "03"), ("05", "06"), ("06", "08"), ("08", "done")]
)
def test_killed_at_every_write_it_resumes_and_the_users_files_are_untouched(at, tmp_path, phase, following):
    prepared = at(phase)
    if phase:
        do(prepared, phase)
    if phase == "06":  # each planted fault would add a run, and one more write of the same kind
        state = json.loads(prepared.read(".isdlc/state.json"))
        state["active_workflow"]["settings"]["tests"]["faults"] = 0
        prepared.write(".isdlc/state.json", json.dumps(state))
        prepared.append(NEW_TESTS, "\nFORCES_A_REPLAY = 1\n")
    for point in range(1, 40):
        repo = Repo(shutil.copytree(prepared.root, tmp_path / str(point)))
        killed = kill_at_write(repo, point, *(["advance"] if phase else ["build", SLUG]))
        assert users_files(repo) == users_files(prepared)
        if not killed:
            break
        repo.json("build", SLUG)
        answer = advance_to(repo, following)
        assert answer["state"] == ("done" if following == "done" else "working")
        if following == "done":
            assert repo.git("status", "--porcelain") == "" and "[x]" in repo.git("show", "HEAD:BACKLOG.md")
    assert 2 < point < 39
