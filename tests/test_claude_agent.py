"""The real Claude Code binary against a scripted API. This proves the plumbing, not the prompts."""

import json
import re

from support.sample import CODE, DIR, HALF_DONE, NEW_TESTS, REPEATS, SLUG, do, files_of
from support.scripted_api import call, say, scripted_claude

BUILD = ("build", SLUG, "--agent", "claude", "--yes")


def phase_of(request):
    return re.search(r"# Phase (\d\d)", request.text)[1]


def writing(repo, files, *after):
    """Replies that read each file, as the host demands before an overwrite, then write it."""
    reads = [call("Read", file_path=str(repo.root / name)) for name in files]
    writes = [call("Write", file_path=str(repo.root / name), content=text) for name, text in files.items()]
    return [reads, writes, *after, [say("Done.")]]


def honest(repo):
    return lambda request: writing(repo, files_of(phase_of(request)))[request.turn]


def test_a_build_with_one_refused_gate_and_a_recovery(repo, tmp_path):
    def script(request):
        if phase_of(request) == "06" and "The gate refused" not in request.text:
            return writing(repo, {CODE: HALF_DONE})[request.turn]
        return honest(repo)(request)

    with scripted_claude(tmp_path, script) as (env, requests):
        done = repo.run(*BUILD, "--json", env=env)

    assert json.loads(done.stdout)["state"] == "done", done.stdout + done.stderr
    openings = [request for request in requests if not request.turn]
    assert [phase_of(request) for request in openings] == ["01", "02", "03", "04", "05", "06", "06", "08"]
    assert f"{REPEATS} fails" in openings[6].text
    assert re.search(r"06-implementation +refused .*\$0\.\d\d", done.stderr)
    costs = json.loads(repo.git("show", f"HEAD:{DIR}/evidence.json"))["costs"]
    assert costs["06-implementation"]["turns"] == 2
    assert all(cost["usd"] > 0 for cost in costs.values())
    assert repo.git("status", "--porcelain") == ""


def attempt(repo, tmp_path, calls):
    """Whether each call was let through, and the tools that were offered."""
    phase = repo.json("status")["phase"][:2]
    replies = [[one] for one in calls] + [[say("Done.")]]

    def script(request):
        first_try = phase_of(request) == phase and "The gate refused" not in request.text
        return replies[request.turn] if first_try else 500

    with scripted_claude(tmp_path, script) as (env, requests):
        repo.run(*BUILD, env=env)
    last = max(requests, key=lambda request: request.turn)
    return [not result.get("is_error") for result in last.results], sorted(last.tools)


def write(repo, name):
    return call("Write", file_path=str(repo.root / name), content="x = 1\n")


def test_an_analysis_phase_may_write_only_its_own_folder(at, tmp_path):
    repo = at("01")
    names = [f"{DIR}/notes.md", "new.py", "docs/requirements/other/notes.md", "tests/test_new.py", "../outside.py"]
    allowed, tools = attempt(repo, tmp_path, [write(repo, name) for name in names])
    assert allowed == [True, False, False, False, False]
    assert "Write" in tools and not {"Bash", "WebFetch", "Agent"} & set(tools)


def test_the_test_phase_may_write_and_run_tests_and_nothing_else(at, tmp_path):
    repo = at("05")
    calls = [
        write(repo, "tests/unit/test_new.py"),
        write(repo, "new.py"),
        call("Bash", command="python -m pytest -q tests/test_durations.py"),
        call("Bash", command="touch made-by-shell"),
    ]
    assert attempt(repo, tmp_path, calls)[0] == [True, False, True, False]
    assert not repo.exists("new.py") and not repo.exists("made-by-shell")


def test_the_implementer_may_edit_code_but_not_the_engines_files(at, tmp_path):
    repo = at("06")
    do(repo, "06")
    calls = [
        write(repo, "new.py"),
        call("Bash", command="rm new.py"),
        call("Bash", command="isdlc gate-check"),
        write(repo, ".isdlc/extra.json"),
        call("Bash", command="isdlc cancel"),
        call("Bash", command=f"git add {NEW_TESTS}"),
    ]
    assert attempt(repo, tmp_path, calls)[0] == [True, True, True, False, False, False]


def test_an_api_failure_is_not_success_and_the_same_command_resumes(repo, tmp_path):
    with scripted_claude(tmp_path, lambda r: 500 if phase_of(r) == "03" else honest(repo)(r)) as (env, _):
        error = repo.error(*BUILD, env=env)
    assert error["code"] == "ERR-AGENT-002"
    assert "03-architecture" in error["message"] and "500" in error["message"]

    with scripted_claude(tmp_path, honest(repo)) as (env, requests):
        assert repo.json(*BUILD, env=env)["state"] == "done"
    assert phase_of(requests[0]) == "03"


def test_the_cost_limit_stops_the_run(repo, tmp_path):
    with scripted_claude(tmp_path, honest(repo)) as (env, requests):
        error = repo.error(*BUILD, "--max-cost", "0.001", env=env)
    assert error["code"] == "ERR-AGENT-004"
    assert len(requests) == 1


def test_the_demo_runs_live_on_claude(folder, tmp_path):
    with scripted_claude(tmp_path, honest(folder)) as (env, requests):
        done = folder.run("demo", ".", "--agent", "claude", env=env)
    assert done.returncode == 0, done.stderr
    assert "recording" not in done.stderr
    assert {phase_of(request) for request in requests} == {"01", "02", "03", "04", "05", "06", "08"}
