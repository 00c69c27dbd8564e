"""Supervision, debate, fan-out, going back, branches and skills."""

import pytest
from support.events import Host
from support.sample import (
    CODE,
    CONFIG,
    DIR,
    HALF_DONE,
    NEW_TESTS,
    REPEATS,
    SLUG,
    add_to_plan,
    advance_to,
    configure,
    do,
    report,
    start,
)

from isdlc.demo.script import recorded_agent

WORKER = recorded_agent().removeprefix("command:")
BLOCKING = "Verdict: request changes\n\n| Severity | Finding |\n|-|-|\n| blocking | Zero is unspecified |\n"
APPROVE = "Verdict: approve\n"


def test_supervised_waits_even_with_yes_and_approve_resumes(repo):
    supervised = ("build", SLUG, "--supervised", "--light", "--yes", "--agent", f"command:{WORKER}")
    waits = []
    while (done := repo.run(*supervised)).returncode == 4:
        waits.append(done.stdout)
        assert repo.git("rev-list", "--count", "HEAD") == "1"
        if "is done" in repo.at_terminal("approve")[1]:
            break
    assert [text.split(" passed its gate")[0].split()[-1][:2] for text in waits] == ["01", "02", "05", "06", "16", "08"]
    assert "AC-1: Given 1h30m" in waits[0] and "Tests: 4 passed" in waits[3]
    assert repo.json("show", SLUG)["status"] == "done"


def test_at_a_terminal_the_person_continues_redoes_or_stops_to_review(repo, tmp_path):
    down, menu = "\x1b[B", "stop here while I look"
    answers = [(menu, down + "\r"), ("Guidance:", "Mention days\r"), ("passed its", ""), (menu, "\r")]
    answers += [("02-impact-analysis passed its", ""), (menu, down * 2 + "\r")]
    agent = f"command:cat >> {tmp_path}/heard; {WORKER}"
    assert repo.at_terminal("build", SLUG, "--supervised", "--agent", agent, answers=answers)[0] == 4
    assert (tmp_path / "heard").read_text().count("> Mention days") == 1


@pytest.mark.cheat
def test_editing_what_was_approved_voids_the_approval(repo):
    host = Host(repo)
    repo.json("build", SLUG, "--supervised")
    do(repo, "01")
    repo.json("advance", code=4)
    assert "MANDATORY" in host.typed("Looks right", "isdlc-approve")[1]
    do(repo, "02")
    repo.edit(f"{DIR}/requirements-spec.md", "5400", "about an hour")
    answer = repo.json("advance", code=4)
    assert answer["awaiting"] == "01-requirements" and "edited after it was approved" in answer["summary"]
    repo.json("cancel")
    repo.json("build", SLUG)
    repo.json("advance", code=4)


def test_debate_goes_until_nothing_blocks_and_at_most_three_rounds(repo):
    def step(critique=None):
        if critique:
            repo.write(f"{DIR}/critiques/{critique[0]}.md", critique[1])
        return repo.json("advance")

    repo.json("build", SLUG, "--debate")
    do(repo, "01")
    critic = step(("01-requirements-1", APPROVE))
    assert critic["step"] == "critic" and "fresh context" in critic["brief"]
    assert Host(repo).denial("Agent", subagent_type="sdlc-reviewer") == ""
    assert "artifact-missing" in repo.refused()
    refiner = step(("01-requirements-1", BLOCKING))
    assert refiner["step"] == "refiner" and "critiques/01-requirements-1.md" in refiner["brief"]
    assert step()["step"] == "critic"
    assert step(("01-requirements-2", APPROVE))["phase"] == "02-impact-analysis"
    advance_to(repo, "03")
    do(repo, "03")
    for number in (1, 2, 3):
        assert step()["step"] == "critic"
        answer = step((f"03-architecture-{number}", BLOCKING))
    assert (answer["phase"], answer["step"]) == ("04-design", None)
    assert "still has blocking findings" in repo.read(".isdlc/state.json")


@pytest.mark.parametrize(("options", "turns"), [((), 2), (("--no-debate",), 1)])
def test_each_voice_of_a_debate_is_a_fresh_turn(repo, options, turns):
    repo.append(CONFIG, "[build]\ndebate = true\n")
    critic = (
        'mkdir -p "$ISDLC_ITEM_DIR/critiques"; echo Verdict: approve > "$ISDLC_ITEM_DIR/critiques/$ISDLC_PHASE-1.md"'
    )
    agent = f'command:if [ "$ISDLC_STEP" = critic ]; then {critic}; else {WORKER}; fi'
    assert repo.json("build", SLUG, *options, "--agent", agent)["state"] == "done"
    assert repo.meta(SLUG)["costs"]["04-design"]["turns"] == turns


def large_change(repo, *options):
    configure(repo, more="faults = 0\n")
    start(repo, "06", *options)
    do(repo, "06")
    for number in range(3):
        repo.write(f"table_{number}.py", "ROW = 1\n" * 700)
    add_to_plan(repo, "table_*.py")
    return repo.json("advance")


def test_a_large_diff_is_reviewed_in_parts_and_the_findings_merged(repo):
    assert len(large_change(repo)["parts"]) == 3
    assert "review-parts/2.md" in repo.json("next", "--part", "2")["brief"]
    parts = [repo.read(f".isdlc/cache/review-{number}.diff") for number in (1, 2, 3)]
    assert "".join(parts) == repo.read(".isdlc/cache/review.diff")
    for number in (1, 2):
        repo.write(f"{DIR}/review-parts/{number}.md", BLOCKING)
    assert "review-parts/3.md does not exist" in repo.refused()
    repo.write(f"{DIR}/review-parts/3.md", APPROVE)
    assert repo.refused().count("Zero is unspecified") == 1
    repo.json("advance")
    # Each reviewer waits for the others, so this ends only if they run side by side.
    folder = '"$ISDLC_ITEM_DIR/review-parts"'
    together = f"until [ $(ls {folder} | wc -l) = 3 ]; do sleep 0.05; done"
    agent = f"command:mkdir -p {folder}; echo Verdict: approve > {folder}/${{ISDLC_STEP#part-}}.md; {together}"
    assert repo.json("build", SLUG, "--agent", agent)["state"] == "done"


def test_no_fan_out(repo):
    assert large_change(repo, "--no-fan-out")["parts"] == []


def test_rollback_and_redo_keep_the_files(at):
    repo = at("08")
    assert "06-implementation" in repo.error("rollback", "09")["fix"]
    answer = repo.json("rollback", "3", "Consider a grammar")
    assert answer["phase"] == "03-architecture" and "> Consider a grammar" in answer["brief"]
    assert "repeated" in repo.read(CODE) and repo.exists(f"{DIR}/interface-spec.yaml")
    assert "> Shorter" in repo.json("redo", "Shorter")["brief"]
    assert "Shorter" not in repo.json("advance")["brief"]
    assert advance_to(repo)["state"] == "done"


@pytest.mark.cheat
@pytest.mark.parametrize("way", [[("rollback", "05")], [("cancel",), ("build", SLUG, "--from-start")]])
def test_going_back_thaws_the_tests_only_for_a_person(at, way):
    repo = at("06")
    repo.write(CODE, HALF_DONE)
    repo.edit(
        NEW_TESTS,
        """ValueError, match="'h' is repeated"):\n        parse("1h2h")""",
        "KeyError):\n        {5: 1}[parse('1h2h')]",
    )
    for command in way:
        repo.json(*command)
    while (done := repo.run("advance")).returncode == 0:
        assert "08-code-review" not in done.stdout
    assert REPEATS in done.stdout and "as it stood" in done.stdout
    repo.at_terminal("rollback", "05")
    repo.json("advance")
    repo.json("advance")
    assert "frozen anew" in report(repo)


def test_a_branch_template_and_the_current_branch(repo):
    repo.append(CONFIG, "[build]\nbranch = 'me/{nope}'\n")
    assert "build.branch" in repo.error("build", SLUG)["fix"]
    repo.edit(CONFIG, "{nope}", "{slug}-{id}")
    assert repo.json("build", "Days", "--yes")["branch"] == "me/days-REQ-0001"
    repo.json("cancel")
    repo.git("switch", "trunk")
    assert start(repo, "done", "--current-branch")["branch"] == "trunk"
    repo.json("verify", "--base", "HEAD~2")


def test_a_skill_appears_in_just_its_phases(repo):
    def brief():
        return repo.json("next")["brief"]

    repo.write("../house.md", "---\nname: house-style\ndescription: How we write\n---\nUse British spelling.\n")
    assert repo.json("skill", "add", "../house.md")["skills"][0]["phases"] == []
    assert "--overwrite" in repo.error("skill", "add", "../house.md")["fix"]
    assert repo.error("skill", "wire", "house-style", "--phases", "99")["code"] == "ERR-SKILL-003"
    repo.json("skill", "wire", "house-style", "--phases", "2,06-implementation")
    repo.json("build", SLUG)
    assert "British" not in brief()
    advance_to(repo, "02")
    assert "Team guidance, house-style:\nUse British spelling." in brief()
    assert repo.json("skill", "remove", "house-style")["skills"] == [] and "British" not in brief()
    repo.write("../bad.md", "---\nname: ../Bad\ndescription: x\n---\ny\n")
    assert "bad.md, line 2" in repo.error("skill", "add", "../bad.md")["message"]
