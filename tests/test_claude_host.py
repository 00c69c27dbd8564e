"""The installed skill, agents and hooks inside the real Claude Code binary, against a scripted API."""

import json
import os
import re
import shlex
import shutil
import subprocess
import time

import pytest
from support.sample import CODE, DIR, HALF_DONE, REPEATS, SLUG, files_of
from support.scripted_api import call, say, scripted_claude

PERMISSIONS = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash,Skill,Agent"]


def claude(repo, env, prompt, *options):
    command = ["claude", "-p", prompt, "--output-format", "json", *options, *PERMISSIONS]
    done = subprocess.run(
        command, cwd=repo.root, env=os.environ | env, input="", capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)["result"]


def bash(command):
    return [call("Bash", command=command)]


def write(repo, files):
    """Two replies, since the host wants a file read before it is overwritten."""
    return [
        [call("Read", file_path=str(repo.root / name)) for name in files],
        [call("Write", file_path=str(repo.root / name), content=text) for name, text in files.items()],
    ]


def by_agent(**scripts):
    """Plays each agent's replies in turn, and then just says that it is done."""

    def script(request):
        system = json.dumps(request.body.get("system"))
        agent = "orchestrator" if "You carry a build" in system else "reviewer" if "do the review" in system else "main"
        return [*scripts[agent][request.turn : request.turn + 1], [say("Done.")]][0]

    return script


def heard(requests):
    return json.dumps([request.body["messages"] for request in requests], ensure_ascii=False)


def test_typed_backlog_verbs_make_no_request(repo, tmp_path):
    with scripted_claude(tmp_path, by_agent(main=[])) as (env, requests):
        assert "Added 1.2" in claude(repo, env, "/isdlc add it's #42 $(touch x)")
        for words, expected in (
            ("list", "$(touch x)"),
            ("show 1.2", "raw"),
            ("status", "No build"),
            ("", "[8] Upgrade"),
        ):
            assert expected in claude(repo, env, f"/isdlc {words}")
    assert requests == []
    assert repo.json("show", "1.2")["title"] == "it's #42 $(touch x)" and not repo.exists("x")


def test_the_model_adds_through_the_skill_during_a_red_build(at, tmp_path):
    repo = at("06")
    repo.refused()
    state, title = repo.read(".isdlc/state.json"), "Advance booking for gate 4 `touch x`; $(touch x)"
    with scripted_claude(tmp_path, by_agent(main=[[call("Skill", skill="isdlc", args=f"add {title}")]])) as (
        env,
        requests,
    ):
        claude(repo, env, "Remember advance booking")
    assert "at 06-implementation" in requests[0].text and "invoke the isdlc skill" in heard(requests[:1])
    assert "isdlc: Added 1.2" in heard(requests[1:]) and len(requests) == 2
    assert repo.json("show", "1.2")["title"] == title and not repo.exists("x")
    assert repo.read(".isdlc/state.json") == state


def whole_build(repo):
    advance = bash("isdlc advance")
    work = [bash("isdlc next"), *write(repo, {CODE: HALF_DONE})]
    for phase in ("01", "02", "03", "04", "05"):
        work += [*write(repo, files_of(phase)), advance]
    review = [
        call("Agent", subagent_type="sdlc-reviewer", description="Review", prompt="Review.", run_in_background=False)
    ]
    work += [*write(repo, {CODE: HALF_DONE}), advance, review, *write(repo, files_of("06")), advance, review, advance]
    launch = call(
        "Agent", subagent_type="sdlc-orchestrator", description="Build", prompt="Go on.", run_in_background=False
    )
    reviewer = [bash("isdlc next"), *write(repo, files_of("08"))]
    return by_agent(main=[[say("I will stop here.")], [launch]], orchestrator=work, reviewer=reviewer)


def test_a_whole_build_with_a_blocked_stop_a_denied_edit_and_a_refused_gate(repo, tmp_path):
    with scripted_claude(tmp_path, whole_build(repo)) as (env, requests):
        claude(repo, env, f"/isdlc build {SLUG}")
    transcript = heard(requests)
    assert "MANDATORY" in heard(requests[:1]) and "has not been handed over" in heard(requests[1:2])
    assert "is in 01-requirements, which writes only documents" in transcript
    assert f"{REPEATS} fails" in transcript and "nothing to review yet" in transcript
    assert repo.json("show", SLUG)["status"] == "done" and repo.git("status", "--porcelain") == ""


def test_reading_and_ordinary_commands_start_no_hook(at, tmp_path):
    repo = at("06")
    settings = repo.read(".claude/settings.local.json")
    log = f"import sys;open({str(tmp_path / 'events')!r},'a').write(sys.stdin.read().strip()+chr(10))#"
    repo.write(".claude/settings.local.json", settings.replace("import sys;", log))
    calls = [[call("Read", file_path=str(repo.root / CODE))], [call("Grep", pattern="parse")], bash("git status && ls")]
    with scripted_claude(tmp_path, by_agent(main=[*calls, bash("isdlc status")])) as (env, _):
        claude(repo, env, "Look around")
    events = [json.loads(line) for line in (tmp_path / "events").read_text().splitlines()]
    assert [event["tool_input"] for event in events if "tool_name" in event] == [{"command": "isdlc status"}]


def test_isdlc_is_on_the_agents_path_and_agents_md_is_still_read(repo, tmp_path):
    repo.write("AGENTS.md", "Always mention the zebra.\n")
    repo.json("update")
    with scripted_claude(tmp_path, by_agent(main=[bash("isdlc list")])) as (env, requests):
        claude(repo, env | {"PATH": f"{tmp_path}/claude-bin:/usr/bin:/bin"}, "List them")
    assert "the zebra" in heard(requests[:1]) and "1.1 [ ] Compound" in heard(requests[1:])


def test_the_plugin_answers_alone_and_yields_to_the_projects_hooks(repo, tmp_path):
    repo.json("plugin", str(tmp_path / "plugin"))
    with scripted_claude(tmp_path, by_agent(main=[])) as (env, requests):
        assert "Added 1.2" in claude(repo, env, "/isdlc:isdlc add Both", "--plugin-dir", str(tmp_path / "plugin"))
        repo.json("uninstall")
        assert "Added 1.3" in claude(repo, env, "/isdlc add Alone", "--plugin-dir", str(tmp_path / "plugin"))
    assert requests == []


class Screen:
    """Claude Code's interactive screen, under tmux."""

    def __init__(self, repo, env, tmp_path):
        key = env["ANTHROPIC_API_KEY"][-20:]
        seed = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [key], "rejected": []},
            "projects": {str(repo.root): {"hasTrustDialogAccepted": True}},
        }
        (tmp_path / "claude-home" / ".claude.json").write_text(json.dumps(seed))
        self._tmux = ["tmux", "-L", f"isdlc-test-{os.getpid()}", "-f", os.devnull]
        command = shlex.join(["env", *(f"{name}={value}" for name, value in env.items()), "claude", *PERMISSIONS])
        self.tmux("new-session", "-d", "-x", "120", "-y", "60", "-c", str(repo.root), command)

    def tmux(self, *args):
        return subprocess.run([*self._tmux, *args], capture_output=True, text=True).stdout

    def wait_for(self, pattern):
        deadline = time.monotonic() + 90
        while not re.search(pattern, shown := self.tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, shown
            time.sleep(0.1)
        return shown

    def type(self, line):
        self.tmux("send-keys", "-l", line)
        self.wait_for(re.escape(line))
        time.sleep(0.3)  # or the Enter is taken for part of a paste
        self.tmux("send-keys", "Enter")


needs_tmux = pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")


@needs_tmux
def test_an_attended_analysis_on_the_interactive_screen(repo, tmp_path):
    go_on = bash(f"isdlc analyze {SLUG} --continue --agent none")
    options = [{"label": label, "description": label} for label in ("Continue", "Stop")]
    question = {"question": "Go on to the impact?", "header": "Next", "options": options, "multiSelect": False}
    main = [*write(repo, files_of("01")), go_on, [call("AskUserQuestion", questions=[question])], go_on, go_on]
    with scripted_claude(tmp_path, by_agent(main=[*main, [say("Your turn now.")]])) as (env, requests):
        screen = Screen(repo, env, tmp_path)
        try:
            screen.wait_for("accept edits")
            screen.type("/isdlc add Whole days")
            screen.wait_for("Added 1.2 whole-days")
            assert not [request for request in requests if request.tools]
            screen.type(f"/isdlc analyze {SLUG}")
            screen.wait_for("Go on to the impact")
            assert repo.meta(SLUG)["phases_completed"] == ["00-quick-scan"]
            time.sleep(0.5)
            screen.tmux("send-keys", "Enter")
            screen.wait_for("Your turn now")
        finally:
            screen.tmux("kill-server")
    last = max(requests, key=lambda request: request.turn)
    assert ["only they can answer" in str(result) for result in last.results[-4:]] == [True, False, False, True]
    assert repo.exists(f"{DIR}/user-stories.json")


@needs_tmux
def test_a_build_on_the_interactive_screen_where_agents_run_in_the_background(at, tmp_path):
    repo = at("06")

    def launch(agent):
        return [call("Agent", subagent_type=agent, description="Work", prompt="Go on.")]

    work = [*write(repo, files_of("06")), bash("isdlc advance"), launch("sdlc-reviewer"), [say("Waiting.")]]
    script = by_agent(
        main=[launch("sdlc-orchestrator"), [say("It is under way.")], [say("All finished.")]],
        orchestrator=[*work, bash("isdlc advance")],
        reviewer=[bash("isdlc next"), *write(repo, files_of("08"))],
    )
    with scripted_claude(tmp_path, script) as (env, requests):
        screen = Screen(repo, env, tmp_path)
        try:
            screen.wait_for("accept edits")
            screen.type("/isdlc next")
            screen.wait_for("All finished")
        finally:
            screen.tmux("kill-server")
    assert repo.json("show", SLUG)["status"] == "done"
    assert "Its gate has not passed" not in heard(requests)
