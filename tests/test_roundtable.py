"""Steps, the menu, depth, and the three ways to attend."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.repo import Repo
from support.sample import CODE, DIR, SLUG, configure, do

from isdlc.demo.script import recorded_agent
from isdlc.phases.conditions import holds, parse_condition

STEP = """---
step_id: 02-05
title: Threats
persona: solutions-architect
depth: standard
outputs: [threats.md]
depends_on: [02-01]
skip_if: "source === 'jira' && files > 3 or depth == deep"
---
List the threats.

## Deep Mode

Draw them too.

## Questions

- Who might attack it?
"""
STEP_FILE = ".isdlc/steps/00-threats.md"


def analyze(repo, *options, code=0):
    return repo.json("analyze", SLUG, *options, code=code)


def stops(repo, *options):
    answer, seen = analyze(repo, *options), []
    while answer["state"] != "done":
        seen.append(answer)
        do(repo, answer["phase"])
        repo.write(f"{DIR}/threats.md", "None.\n")
        answer = analyze(repo, "--continue")
    return seen


def test_a_small_item_takes_four_exchanges_and_is_offered_the_light_path(repo):
    seen = stops(repo)
    assert [answer["step"] for answer in seen] == ["01-02", "02-01", "03-01", "04-01"]
    assert "--light" in seen[2]["notes"][0]
    assert "The business analyst leads, and asks who needs this" in seen[0]["brief"] and "[E]" in seen[0]["brief"]


def test_depth_can_be_overridden_and_resumes_at_the_step_in_another_clone(repo, tmp_path):
    assert "a deadline" in analyze(repo, "--depth", "deep")["brief"]
    second = analyze(repo, "--continue")
    assert second["step"] == "01-02" and "concurrent case" in second["brief"] and "# Phase 01" not in second["brief"]
    repo.commit()
    repo.git("clone", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    assert [answer["step"] for answer in stops(clone)] == ["01-02", "01-03", "02-01", "03-01", "04-01", "04-02"]
    assert clone.meta(SLUG)["depth_overrides"]["01-requirements"] == "deep"


def test_skipping_steps_does_not_skip_the_gate(repo):
    analyze(repo, "--depth", "deep")
    assert analyze(repo, "--skip", code=3)["step"] == "01-01"
    do(repo, "01")
    assert analyze(repo, "--skip")["step"] == "02-01"
    assert repo.meta(SLUG)["steps_completed"] == []


def test_elaboration_is_bounded_and_ends_in_a_record(repo):
    analyze(repo, "--depth", "deep")
    brief = analyze(repo, "--elaborate")["brief"]
    assert all(voice in brief for voice in ("business analyst", "solutions architect", "system designer"))
    repo.write(f"{DIR}/decisions.md", brief.split("```markdown")[1].split("```")[0])
    assert analyze(repo, "--continue", code=3)["blockers"][0]["code"] == "artifact-template"
    record = "## 01-01 Problem and boundaries, discussion 1\n### Decisions\n- Hours first.\n### Open questions\n"
    repo.write(f"{DIR}/decisions.md", record)
    analyze(repo, "--continue", code=3)
    repo.append(f"{DIR}/decisions.md", "- None\n")
    assert analyze(repo, "--continue")["step"] == "01-02"
    for _ in range(2):
        analyze(repo, "--elaborate")
    assert len(repo.meta(SLUG)["elaborations"]) == 2  # the second was still open


def test_feedback_stays_on_the_step(repo):
    analyze(repo)
    answer = analyze(repo, "--feedback", "Allow days too")
    assert answer["step"] == "01-02" and "> Allow days too" in answer["brief"]


def test_a_dropped_file_adds_or_replaces_a_step(repo):
    repo.write(STEP_FILE, "\ufeff" + STEP.replace("\n", "\r\n"))
    repo.write(".isdlc/steps/03-01-options.md", STEP.replace("02-05", "03-01").replace("List the threats", "Ask legal"))
    seen = {answer["step"]: answer["brief"] for answer in stops(repo)}
    assert list(seen) == ["01-02", "02-01", "02-05", "03-01", "04-01"]
    assert "List the threats" in seen["02-05"] and "Draw" not in seen["02-05"] and "Ask legal" in seen["03-01"]


def test_unattended_a_dropped_step_joins_its_phases_brief_and_its_output_is_required(repo):
    repo.write(STEP_FILE, STEP)
    analyze(repo, "--yes")
    do(repo, "01")
    assert "Threats (threats.md): List the threats." in analyze(repo, "--yes", "--continue")["brief"]
    do(repo, "02")
    assert "threats.md" in analyze(repo, "--yes", "--continue", code=3)["blockers"][0]["message"]


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("02-05", "02-01", 2),
        ("solutions-architect", "wizard", 4),
        ("depth: standard", "dept: standard", 5),
        ("[threats.md]", "[../../x]", 6),
        ("[02-01]", "[04-01]", 7),
        ("[02-01]", "[02-05]", 7),
        ("source === 'jira'", "__import__('os').system('touch x')", 8),
        ("title: Threats", "title: a: b", 3),
        ("---\nstep_id", "step_id", 1),
    ],
)
def test_a_bad_step_is_named_with_its_line(repo, old, new, line):
    repo.write(STEP_FILE, STEP.replace(old, new))
    assert f"00-threats.md, line {line}:" in repo.error("analyze", SLUG)["message"]


comparisons = st.builds("files {} {}".format, st.sampled_from(["==", "!=", "<", "<=", ">", ">="]), st.integers(0, 3))


@given(comparisons, st.lists(st.tuples(st.sampled_from(["and", "or"]), comparisons), max_size=4), st.integers(0, 3))
def test_a_condition_means_what_python_would(first, rest, files):
    text = " ".join([first, *(word for pair in rest for word in pair)])
    assert holds(parse_condition(text), {"files": files}) == eval(text, {"files": files})


def test_requirements_are_amended_in_place(repo):
    stops(repo)
    assert "being amended" in analyze(repo, "--amend")["brief"]
    repo.edit(f"{DIR}/requirements-spec.md", "- AC-2", "- AC-3: Days work.\n- AC-2")
    assert analyze(repo, "--continue")["state"] == "done"
    assert "Days work" in repo.read(f"{DIR}/user-stories.json")


def test_at_a_terminal_with_a_headless_agent(repo, tmp_path):
    worker = recorded_agent().removeprefix("command:")
    configure(repo, more=f"[agent]\ndefault = 'command:cat >> {tmp_path}/heard; echo Shall it round?; {worker}'\n")
    menu = "or your feedback:"
    answers = [
        ("Shall it round?", ""),
        (menu, "Never round\r"),
        ("Shall it", ""),
        (menu, "c\r"),
        ("Shall it", ""),
        (menu, "q\r"),
    ]
    assert repo.at_terminal("analyze", SLUG, answers=answers)[0] == 0
    assert "> Never round" in (tmp_path / "heard").read_text()
    assert repo.meta(SLUG)["phases_completed"][-1] == "01-requirements"


def test_an_interview_fills_the_artifacts_with_no_agent(repo):
    repo.write(STEP_FILE, STEP)
    said = {
        "Go on to 01": "y",
        "What problem": "Sums by hand\r",
        "Criterion 1": "1h30m is 5400\r",
        "Criterion 2": "\r",
        "out of scope": "Days\r",
        "Go on to 02": "y",
        "Which files": "\r",
        "What could break": "Nothing much\r",
        "Who might attack": "Nobody\r",
        "Go on to 03": "y",
        "Option 1": "A loop\r",
        "Option 2": "\r",
        "Which, and why": "The loop\r",
        "Go on to 04": "y",
        "Interface 1": "parse: text\r",
        "Its input": "text\r",
        "Its output": "seconds\r",
        "Its errors": "ValueError\r",
        "Interface 2": "\r",
        "How will": "It sums\r",
    }
    assert repo.at_terminal("analyze", SLUG, "--interview", answers=said.items())[0] == 0
    assert f"`{CODE}` | modify" in repo.read(f"{DIR}/impact-analysis.md") and "Nobody" in repo.read(f"{DIR}/threats.md")
    assert repo.json("build", SLUG)["phase"] == "05-test-strategy"
