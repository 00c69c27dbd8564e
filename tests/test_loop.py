"""The headless loop, with `command:` agents."""

import os
import signal
import subprocess
import sys

import pytest
from support.repo import ISDLC
from support.sample import CONFIG, DIR, REPEATS, SLUG, configure
from support.waiting import wait_for

from isdlc.demo.script import recorded_agent

WORKER = recorded_agent().removeprefix("command:")


def build(agent):
    return "build", SLUG, "--agent", f"command:{agent}"


def alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and state[0] != "Z"


def test_the_demo_shows_a_refusal_and_ends_done(folder):
    done = folder.run("demo", "here")
    assert done.returncode == 0, done.stderr
    assert "a recording, not a model" in done.stderr
    assert f"{REPEATS} no longer runs" in done.stderr
    assert folder.json("show", SLUG, cwd="here")["status"] == "done"
    assert folder.error("demo", "here")["code"] == "ERR-DEMO-001"


def test_an_agent_gets_the_brief_its_place_and_the_blockers(repo, tmp_path):
    log = f"{tmp_path}/$ISDLC_PHASE.$ISDLC_ATTEMPT"
    answer = repo.json(*build(f'(cat; echo "$ISDLC_ITEM in $ISDLC_ITEM_DIR") > {log}; {WORKER}'))
    assert answer["state"] == "done"
    first, second = ((tmp_path / f"06-implementation.{n}").read_text() for n in (1, 2))
    assert first.startswith("# Phase 06") and first.endswith(f"{SLUG} in {repo.root / DIR}\n")
    assert REPEATS not in first and second.startswith("# Phase 06") and REPEATS in second


def test_saying_done_is_not_enough_and_tries_run_out(repo):
    answer = repo.json(*build("echo All done"), code=3)
    assert (answer["phase"], answer["notes"]) == ("01-requirements", ["It said: All done"])
    assert repo.meta(SLUG)["costs"]["01-requirements"]["turns"] == 3


def test_an_agent_that_fails_or_hangs_stops_the_run(repo):
    repo.append(CONFIG, "[limits]\nagent_timeout = 0.5\n")
    assert "no credit" in repo.error(*build("echo no credit; exit 7"))["message"]
    assert repo.error(*build("sleep 60"))["code"] == "ERR-AGENT-003"


def test_an_agent_cannot_move_the_build_past_its_own_phase(at):
    repo = at("06")
    answer = repo.json(*build(f'{WORKER}; {sys.executable} -m isdlc advance 2>> "$ISDLC_ITEM_DIR/tried"; true'))
    assert answer["state"] == "done"
    assert repo.read(f"{DIR}/tried").count("ERR-LOCK-001") == 3


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_after_an_interrupt_or_a_kill_the_agent_is_gone_and_the_same_command_resumes(repo, tmp_path, how):
    pid = tmp_path / "pid"
    agent = f"if [ $ISDLC_PHASE = 03-architecture -a ! -e {pid} ]; then sleep 60 & echo $! > {pid}; wait; fi; {WORKER}"
    loop = subprocess.Popen([*ISDLC, *build(agent)], cwd=repo.root, stderr=subprocess.PIPE, text=True)
    wait_for(lambda: pid.exists() and pid.read_text())
    assert repo.error(*build(agent))["code"] == "ERR-LOCK-001"
    os.kill(loop.pid, how)
    assert "Traceback" not in loop.communicate()[1]
    assert loop.returncode == (130 if how == signal.SIGINT else -how)
    wait_for(lambda: not alive(int(pid.read_text())))
    assert repo.json(*build(agent))["state"] == "done"
    assert repo.meta(SLUG)["costs"]["02-impact-analysis"]["turns"] == 1


def test_a_turn_that_was_finished_is_not_paid_for_again(repo, tmp_path):
    once = f"if [ -e tests/test_compound.py -a ! -e {tmp_path}/k ]; then touch {tmp_path}/k; kill -9 $PPID; fi"
    configure(repo, f"{once}; python -m pytest -q --junitxml={{junit}}")
    assert repo.run(*build(WORKER)).returncode == -9
    assert repo.json(*build(WORKER))["state"] == "done"
    assert repo.meta(SLUG)["costs"]["05-test-strategy"]["turns"] == 1


def test_the_configured_agent_works_at_a_terminal_and_nowhere_else(repo):
    configure(repo, more=f"[agent]\ndefault = '{recorded_agent()}'\n")
    assert repo.json("analyze", SLUG)["phase"] == "01-requirements"
    code, screen = repo.at_terminal("build", SLUG)
    assert code == 0 and "the agent is working" in screen and "is done" in screen


def test_an_unknown_agent_is_a_usage_error_before_anything_starts(repo):
    assert "command:" in repo.error("build", SLUG, "--agent", "gpt", code=2)["fix"]
    assert not repo.exists(".isdlc/state.json")
