"""The five behaviours, through the installed hook command."""

import json
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.events import Host
from support.sample import CODE, CONFIG, DIR, NEW_TESTS, SLUG, SUMS, do, report

from isdlc.hook.words import is_exempt, to_argv
from isdlc.project.text import now

ORCHESTRATOR = {"subagent_type": "sdlc-orchestrator", "prompt": "Go on."}
EXEMPT = [
    'add "Add payment processing"',
    '--verbose add "#42"',
    'add "fix gate issue"',
    '--project api add "gate bug"',
    'analyze "gate-blocker blocks analyze" --add',
    '--verbose analyze "desc"',
    '--no-debate analyze "gate bug"',
]


@pytest.mark.parametrize(
    ("text", "argv"),
    [
        ("add it's #42 $(touch x)", ["add", "--", "it's #42 $(touch x)"]),
        ('ADD "Two  words" --priority high --update', ["add", "--priority=high", "--update", "--", "Two  words"]),
        ("add Support --update in the  CLI\nand more", ["add", "--", "Support --update in the  CLI\nand more"]),
        ('add "a" and "b"', ["add", "--", '"a" and "b"']),
        ("add --label='x y'", ["add", "--label=x y"]),
        ("-light --verbose build 1.2 --yes", ["build", "-light", "--yes", "--", "1.2"]),
        ("import jira project = A", ["import", "--", "jira", "project = A"]),
        ("advance and show status", ["advance"]),
        ("  ", []),
    ],
)
def test_the_verb_parser(text, argv):
    assert to_argv(text) == argv


@given(st.text())
def test_free_text_never_selects_anything(text):
    assert is_exempt(f"add {text}") and not is_exempt(f"build {text}")
    assert to_argv(f"add x {text} y")[-1] == f"x {text} y"


def test_typed_backlog_verbs_are_answered_on_the_spot(repo):
    host = Host(repo)
    assert "Added 1.2" in host.typed("add it's #42 $(touch x)")[0]
    assert repo.json("show", "1.2")["title"] == "it's #42 $(touch x)" and not repo.exists("x")
    assert "/isdlc analyze" in host.typed("show 1.2")[0]
    assert "touch x" in host.typed("list")[0] and "No build" in host.typed("status", "isdlc:isdlc")[0]
    assert "--update" in host.typed("add it's #42 $(touch x)")[0]
    assert host.send("UserPromptExpansion", command_name="other", command_args="add y") == {}
    assert not repo.exists(".isdlc/state.json")


def test_the_menu_fits_where_the_project_stands(repo):
    host = Host(repo)

    def labels(text):
        shown = re.findall(r"\[\d\] (.*?)  ", host.typed(text)[0])
        assert shown == [option["label"] for option in json.loads(repo.run("--json").stdout)["options"]]
        return shown

    assert len(labels("")) == 8 and labels("feature") == labels("")
    code, screen = repo.at_terminal(answers=[("Leave", "\r"), ("Text:", "From the menu\r")])
    assert code == 0 and "Added 1.2 from-the-menu" in screen
    repo.json("build", SLUG)
    assert labels("") == ["Continue", "Gate check", "Status", "Cancel"]
    repo.json("cancel")
    repo.remove("docs/isdlc/constitution.md")
    assert labels("")[0] == "Set it up"


@pytest.mark.parametrize("typed", [True, False])
def test_build_owes_a_delegation_until_the_orchestrator_is_launched(repo, typed):
    host = Host(repo)
    assert "MANDATORY" in (host.typed(f'build "{SLUG}"')[1] if typed else host.invoked(f'build "{SLUG}"'))
    assert host.state()["pending_delegation"]["required_agent"] == "sdlc-orchestrator"
    assert "MANDATORY" in host.stop()
    assert host.stop(session_id="another") == ""
    assert host.denial("Agent", subagent_type="Explore", prompt="advance the gate") == ""
    assert host.state()["pending_delegation"]
    assert host.denial("Agent", **ORCHESTRATOR) == ""
    assert host.state()["pending_delegation"] is None
    assert host.state()["skill_usage_log"][0]["agent"] == "sdlc-orchestrator"


@pytest.mark.parametrize(
    ("args", "when", "blocks"),
    [
        ('add "payment processing"', now, False),
        ("analyze x", now, False),
        ("build x", now, True),
        ("build x", lambda: "2020-01-01T00:00:00Z", False),
    ],
)
def test_a_marker_for_an_exempt_verb_or_a_lapsed_one_clears_itself(at, args, when, blocks):
    host = Host(at("01"))
    marker = {"skill": "isdlc", "required_agent": "sdlc-orchestrator", "invoked_at": when(), "args": args}
    host.repo.write(".isdlc/state.json", json.dumps(host.state() | {"pending_delegation": marker}))
    assert bool(host.stop()) == bool(host.state()["pending_delegation"]) == blocks


def test_stop_with_an_unmet_gate_blocks_once_and_only_the_driver(at):
    host = Host(at("05"))
    assert host.stop() == ""
    host.denial("Bash", command="cd tests && isdlc advance 2>&1 | tail")
    assert host.stop(session_id="another") == host.stop(background_tasks=[{"status": "running"}]) == ""
    assert "05-test-strategy" in host.stop()
    assert host.stop(stop_hook_active=True) == host.stop() == ""


@pytest.mark.parametrize("text", EXEMPT)
def test_add_and_analyze_are_exempt_during_a_red_build(at, text):
    host = Host(at("06"))
    host.repo.refused()
    before = host.state()
    told = host.invoked(text)
    assert told.startswith("isdlc: ") and "MANDATORY" not in told
    assert host.state() == before and host.stop() == ""


def test_no_advancing_and_no_later_agent_with_the_gate_unmet(at):
    host = Host(at("06"))
    assert re.match(f"(?s)deny: .*{SUMS} fails", host.invoked("advance and show status"))
    assert SUMS in host.typed("advance")[0]
    assert SUMS in host.typed("gate-check")[0] and SUMS in host.invoked("gate-check")
    assert "has not passed" in host.denial("Agent", subagent_type="isdlc:sdlc-reviewer")
    assert host.denial("Agent", subagent_type="general-purpose", prompt="investigate utf-16-le in 08-code-review") == ""
    for text in ('build "navigate to page"', 'build "something with gate"'):
        assert host.invoked(text).startswith("isdlc: ERR-BUILD-002")
    do(host.repo, "06")
    assert "06-implementation passed" in host.invoked("advance")
    assert host.denial("Agent", subagent_type="sdlc-reviewer") == ""


def test_the_corridor_allows_mending_and_then_hands_over(at):
    host = Host(at("06"))
    host.repo.refused()
    assert host.edit(CODE) == host.edit("docs/requirements/other/requirements-spec.md") == ""
    assert host.denial("Bash", command="isdlc advance") == ""
    assert "tests are red" in host.edit(f"{DIR}/requirements-spec.md") and "frozen" in host.edit(CONFIG)
    host.repo.refused()
    host.repo.json("advance", code=4)
    assert "waiting for a person" in host.edit(CODE)
    assert "isdlc-approve" in host.denial("Agent", **ORCHESTRATOR)
    assert host.stop() == ""


@pytest.mark.parametrize(
    ("phase", "allowed", "denied"),
    [
        (
            "02",
            [f"{DIR}/impact-analysis.md", "BACKLOG.md", "../elsewhere.py"],
            [CODE, NEW_TESTS, f"{DIR}/../../../x.py"],
        ),
        ("05", [NEW_TESTS, "pkg/test_x.py", "a/tests/data.json", "pyproject.toml"], [CODE, "contests/a.py"]),
        ("06", [CODE, NEW_TESTS], [".isdlc/state.json", f"{DIR}/meta.json", f"{DIR}/evidence.json"]),
        ("08", [f"{DIR}/code-review-report.md"], [CODE]),
    ],
)
def test_an_edit_outside_the_phase_is_denied(at, phase, allowed, denied):
    host = Host(at(phase))
    assert [path for path in allowed + denied if host.edit(path)] == denied
    assert "sdlc-reviewer" in host.edit(f"{DIR}/code-review-report.md", agent_type="sdlc-orchestrator")


def test_the_worktrees_own_state_decides(at):
    host = Host(at("02"))
    host.repo.git("worktree", "add", "--detach", ".claude/worktrees/side")
    host.environment["CLAUDE_PROJECT_DIR"] = str(host.repo.root)
    assert host.edit(f".claude/worktrees/side/{CODE}") == ""
    output = host.send("SessionStart", cwd=str(host.repo.root / ".claude/worktrees/side"))
    assert "No build" in output["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize("source", ["startup", "resume", "compact"])
def test_one_line_says_where_the_work_stands(at, source):
    line = Host(at("05")).send("SessionStart", source=source)["hookSpecificOutput"]["additionalContext"]
    assert "05-test-strategy" in line and "\n" not in line


def test_the_model_cannot_answer_a_menu(repo):
    host = Host(repo)
    assert "--add" in host.invoked("build Whole days")
    assert "only they can answer" in host.invoked("build Whole days --add")
    assert "only they can answer" in host.denial("Bash", command="isdlc build 'Whole days' --add")
    assert "only they can answer" in host.denial("CronCreate", prompt="yes")
    host.send("UserPromptSubmit", prompt="<task-notification>done</task-notification>")
    assert host.invoked("build Whole days --add").startswith("deny")
    host.send("UserPromptSubmit", prompt="yes")
    assert "MANDATORY" in host.invoked("build Whole days --add")


def test_the_roundtable_waits_for_the_person_unless_nobody_attends(repo):
    host = Host(repo)
    go_on = {"command": f"isdlc analyze {SLUG} --continue --agent none"}
    assert "with the user yourself" in host.typed(f"analyze {SLUG}")[1]
    assert host.denial("Bash", **go_on).startswith("deny")
    assert host.denial("Bash", command=go_on["command"] + " --yes").startswith("ask")
    host.answer("Go on?", "Yes")
    assert host.denial("Bash", **go_on) == host.denial("Bash", **go_on) == ""  # a refused gate may be tried again
    do(repo, "01")
    repo.json("analyze", SLUG, "--continue")
    assert host.denial("Bash", **go_on).startswith("deny")
    host.environment["CLAUDE_CODE_SESSION_ATTENDED"] = "0"
    assert host.denial("Bash", **go_on) == ""


@pytest.fixture
def waiting(at):
    host = Host(at("06"))
    for code in (3, 3, 4):
        host.repo.json("advance", code=code)
    return host


def test_the_model_can_neither_approve_nor_schedule_it(waiting):
    assert "Only a person" in waiting.invoked("approve") and "Only a person" in waiting.invoked("waive it")
    assert "Only a person" in waiting.denial("Skill", skill="isdlc-approve")
    assert "Only a person" in waiting.denial("Bash", command="true; X=1 isdlc --json approve")
    assert "Only a person" in waiting.denial("CronCreate", prompt="/isdlc approve")
    assert "/isdlc-approve" in waiting.typed("approve")[0]
    waiting.send("UserPromptSubmit", prompt="/isdlc-approve")
    assert waiting.repo.at_terminal("approve", env={"CLAUDE_CODE_SESSION_ID": "one"})[0] == 1
    assert waiting.repo.json("status")["state"] == "waiting"


def test_an_answer_counts_only_to_our_own_question(waiting):
    question = re.search('words: "(.*?)", offering', waiting.invoked("approve"))[1]
    assert waiting.answer("Is the weather fine?", "Approve") == waiting.answer(question, "No") == {}
    assert waiting.answer(question, "Approve")
    approval = waiting.state()["active_workflow"]["approvals"][0]
    assert (approval["who"], approval["how"], len(approval["tree"])) == ("Test", "an answer", 40) and approval["when"]


def test_the_user_only_skill_waives(at):
    host = Host(at("06"))
    do(host.repo, "06")
    host.repo.remove("tests/test_durations.py")
    host.repo.refused()
    assert "needs a reason" in host.typed("", "isdlc-waive")[0]
    assert "MANDATORY" in host.typed("They're obsolete", "isdlc-waive")[1]
    host.repo.write("tests/test_durations.py", host.repo.git("show", "HEAD:tests/test_durations.py") + "\n")
    assert "Reason: They're obsolete" in report(host.repo)


@pytest.mark.parametrize(
    "garbage", [b"", b"\xff\xfe", b"[]", b'{"hook_event_name": "Novel"}', b'{"hook_event_name": "PreToolUse"}']
)
def test_garbage_lets_the_host_go_on(repo, garbage):
    for command in (Host(repo).command, ["isdlc", "hook"]):
        done = subprocess.run(command, cwd=repo.root, input=garbage, capture_output=True)
        assert (done.returncode, done.stdout) == (0, b"")


def test_the_per_edit_hook_imports_only_these(at):
    host = Host(at("05"))
    event = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": {"file_path": CODE}})

    def imported(command):
        done = subprocess.run(
            [command[0], "-X", "importtime", *command[1:]],
            cwd=host.repo.root,
            input=event,
            capture_output=True,
            text=True,
        )
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}, done.stdout

    ours, output = imported(host.command)
    floor, _ = imported([host.command[0], "-I", "-S", "-c", "import json, os"])
    assert "deny" in output
    assert ours - floor == {"isdlc", "isdlc.hook", "isdlc.hook.entry", "isdlc.hook.edits", "isdlc.hook.outputs"}
