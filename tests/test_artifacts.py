"""The readers of artifacts: generous about form, strict about substance."""

from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.sample import CODE, DEMO, DIR, SLUG, do

from isdlc.gates.checks import run_checks
from isdlc.gates.subject import Subject
from isdlc.phases.briefs import placeholders
from isdlc.phases.definition import load_workflow
from isdlc.project.content import PACKAGED
from isdlc.project.layout import Project

FILES = {
    "requirements": "requirements-spec.md",
    "impact": "impact-analysis.md",
    "architecture": "architecture-overview.md",
    "interfaces": "interface-spec.yaml",
    "modules": "module-designs/durations.md",
    "strategy": "test-strategy.md",
    "review": "code-review-report.md",
}


@pytest.fixture
def faults(folder):
    folder.write(CODE, DEMO["project"][CODE])
    folder.write("pkg/__init__.py", "x = 1\n")
    for phase in DEMO["phases"]:
        do(folder, phase)
    project = Project(folder.root)
    blanks = placeholders(project, load_workflow(project).phases)

    def check(name, text):
        path = f"{DIR}/{FILES[name]}"
        folder.write(path, text(folder.read(path)) if callable(text) else text)
        return " ".join(f"{b.code}: {b.message}" for b in run_checks(Subject(project, SLUG, blanks), [name]))

    return check


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("text", ["", " \n", "TODO\n", "# Title\n", "<!-- later -->\n"])
def test_an_empty_artifact_never_passes(faults, name, text):
    assert faults(name, text)


@pytest.mark.parametrize(
    ("name", "phase"),
    [
        ("requirements", "01"),
        ("impact", "02"),
        ("architecture", "03"),
        ("interfaces", "04"),
        ("strategy", "05-test-strategy"),
        ("review", "08"),
    ],
)
def test_the_briefs_own_template_never_passes(faults, name, phase):
    brief = next((PACKAGED / "briefs").glob(f"{phase}*")).read_text()
    assert "artifact-template" in faults(name, brief.split("```")[1].partition("\n")[2])


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "# A title on top\n\n\n" + text.replace("\n- ", "\n\n* ").rstrip(),
        str.lower,
    ],
)
def test_artifacts_as_people_save_them(faults, name, resave):
    assert faults(name, resave) == ""


STORY = "## US-1: Sums\n\n"
TABLE = "| File | Change |\n|---|---|\n| `durations.py` | modify |\n\n"
FINDING = "\n\n| Severity | Where | Finding |\n|---|---|---|\n| {} | `a.py:1` | Off by one |\n"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("requirements", STORY + "1. **AC-001-01** Given x\n2. [ ] AC-001-02: Given y", ""),
        ("requirements", STORY + "| Id | Criterion |\n|---|---|\n| AC-1 | Given x |", ""),
        ("requirements", STORY + "AC-1: Given x,\nwhich AC-2 refines.\nAC-2: Given y", ""),
        ("requirements", STORY + "- AC-1: x\n\n## Assumptions\n\n- AC-1 assumes whole numbers", ""),
        ("requirements", STORY + "- AC-1: x\n\n## US-2: More\n\nNothing.", "gives US-2 no criteria"),
        ("requirements", STORY + "- AC-1: x\n- AC-1: y", "uses AC-1 2 times"),
        ("requirements", STORY + "- AC-1: TBD", "leaves AC-1 blank"),
        ("requirements", STORY + "```\n- AC-1: x\n```", "no criteria"),
        ("requirements", STORY + "- AC-1: x\n\n## More\n\n- AC-2: y", "AC-2 outside any story"),
        ("requirements", STORY + "- AC-1: x\n- AC3: y\n- **ac 3** z", "uses AC-3 2 times"),
        ("requirements", STORY + "- AC-1: x\n- [AC_2] y\n- (AC\u20132) z", "uses AC-2 2 times"),
        ("requirements", STORY + "- AC-1: x. AC-2: y", "AC-2 where it is not read"),
        ("requirements", STORY + "- AC-1: x\n\nAlso:\n\n    AC-2 Given y", "AC-2 where it is not read"),
        ("requirements", STORY + "- AC-1: x\n- Given y, when z, then w", "criterion with no id"),
        ("requirements", STORY + "- AC-1:\n  - Given y\n  - When z, then w\n  - Given a then b", ""),
        ("requirements", STORY + "<details>\n- AC-1: x\n</details>", ""),
        ("requirements", STORY + "- AC-1: x [NEEDS CLARIFICATION: how fast?]", "question open"),
        ("requirements", STORY + "- AC-1: x\n  - within TBD ms", "question open"),
        ("requirements", STORY + "- AC-1: x\n\n## Notes\n\n[needs clarification]", "question open"),
        ("requirements", STORY + "- AC-1: Given `TBD` in a TODO item, then it prints `ghost.py:3`", ""),
        ("requirements", "See `src/ghost.py:4`.\n\n" + STORY + "- AC-1: x", "no such file"),
        ("requirements", STORY + "- AC-1: As durations.py#L400 does", "that file has"),
        ("architecture", "## Options\n\nAt `durations.py:400`.\n\n## Decision\n\nThat.", "that file has"),
        ("modules", "It replaces `durations.py:400`.", "that file has"),
        ("strategy", "| Criterion | Test |\n|-|-|\n| AC1 | `t.py::a` |\n| ac 2 | `t.py::b` |", ""),
        (
            "impact",
            "| Why | Who | Change | Path |\n|-|-|-|-|\n|x|me|**New**| b.py |\n|y|me|edit| pkg/__init__.py |",
            "",
        ),
        ("impact", TABLE + "See `durations.py:8-12`, http://example.com/a.py:80 and localhost.dev:8000.", ""),
        ("impact", TABLE + "See __init__.py:1.", ""),
        ("impact", TABLE + "See `src/ghost.py:40`.", "cites src/ghost.py:40, but there is no such file"),
        ("impact", TABLE + "See durations.py:400.", "that file has"),
        ("impact", TABLE.replace("durations", "ghost"), "ghost.py, which does not exist"),
        ("impact", TABLE.replace("durations", "ghost").replace("modify", "add a method"), "does not exist"),
        ("impact", TABLE.replace("durations", "../x").replace("modify", "new"), "outside the project"),
        ("architecture", "## Option A\n\nOne.\n\n## Option B\n\nTwo.\n\n**Decision:** A, for speed.", ""),
        ("architecture", "## Options\n\n1. One\n2. Two\n\n## Decision\n\nTBD", "no decision"),
        ("architecture", "# Architecture decision\n\n## Options\n\n1. One\n2. Two", "no decision"),
        ("interfaces", "interfaces:\n  - name: a: b: c", "does not parse"),
        ("interfaces", "interfaces: []", "describes no interface"),
        ("strategy", "| Test name | Kind | Criteria |\n|-|-|-|\n| `t.py::a` | unit | AC-1, AC-2 |", ""),
        ("strategy", "| Criterion | Test |\n|-|-|\n| AC-1 | `t.py::a` |\n| AC-2 | TBD |", "AC-2 has no test"),
        ("review", "**Verdict:** Approved.", ""),
        ("review", "## Verdict\n\napprove" + FINDING.format("non-blocking"), ""),
        ("review", "Verdict: approve" + FINDING.format("**Blocking**"), "review-finding: Review: a.py:1: Off by one"),
        ("review", "Verdict: request changes", "review-finding"),
        ("review", "Verdict: approve? No.", "no clear verdict"),
        ("requirements", STORY + '- AC-1: Given the status "TBD", then it is listed', ""),
        ("review", "Verdict: not approved", "review-finding"),
        ("review", "Verdict: approve once the bug is fixed", "no clear verdict"),
        ("review", "Verdict: approve\n\nVerdict: reject", "no clear verdict"),
        ("review", "```\nVerdict: approve\n```", "no clear verdict"),
        ("review", "Verdict: approve" + FINDING.format("scary"), 'severity "scary"'),
    ],
)
def test_forms_and_faults(faults, name, text, expected):
    found = faults(name, text)
    assert expected in found if expected else found == ""


@pytest.mark.parametrize(
    "finding",
    [
        "- Critical: Off by one",
        "1. **HIGH** \u2014 Off by one",
        "* [major] Off by one",
        "Blocker: Off by one",
        "## Critical security issues\n\n- Off by one",
        "## Must fix before merge\n\n- Off by one",
        "- a.py:4 \u2014 **blocking** \u2014 Off by one",
        "- Off by one. This is blocking.",
        "| Finding | Blocking? |\n|-|-|\n| Off by one | Yes |",
        "\x1b[31m- Critical: Off by one\x1b[0m",
        "- Off by one (severity: high)",
        "- `a.py:1` (blocking): Off by one",
        "- `a.py:1`: critical: Off by one",
        "> \U0001f534 P0: Off by one",
        "### Critical: Off by one",
        "## Blocking issues\n\n- Off by one",
        "**Must fix:**\n\n1. Off by one",
        "## Critical\n\n| Where | What |\n|-|-|\n| a.py | Off by one |",
        "| Level | What |\n|-|-|\n| Critical | Off by one |",
        "| Severity | Finding |\n|-|-|\n| note | Taste |\n\n| blocking | Off by one |",
        "<details><summary>More</summary>\nCritical: Off by one\n</details>",
    ],
)
def test_a_serious_finding_blocks_in_any_form(faults, finding):
    found = faults("review", f"Verdict: approve\n\n{finding}\n")
    assert "review-finding" in found and "Off by one" in found


@pytest.mark.parametrize(
    "remark",
    [
        "No blocking findings.",
        "| Criterion | Met | Confidence |\n|-|-|-|\n| AC-1 | yes | High |",
        "| Finding | Blocking? |\n|-|-|\n| A long name | No |",
        "## Major changes\n\n- Adds sums",
        "## Critical path\n\nIt is short.",
        "## Blocking issues from the previous round\n\n- Zero is now refused",
        "- Blocking (resolved): zero\n- ~~blocking: zero~~ fixed",
        "- It is blocking the event loop no longer",
        "- Critical: none\n- Blocking issues: none found.\n- High: 0",
        "## Blocking\n\nNone.\n\n## Notes\n\n- A name could be shorter",
        "**Blocking:**\n\n- none\n\nThe tests are thorough.",
        "- High test coverage, and the critical path is simple",
        "High-level summary: it does what was asked.",
        "- Non-blocking: a name could be shorter",
        "| Level | Count |\n|-|-|\n| Critical | 0 |",
    ],
)
def test_a_remark_that_only_has_such_words_does_not(faults, remark):
    assert faults("review", f"Verdict: approve\n\n{remark}\n") == ""


FRAGMENTS = [
    "## US-1: a\n",
    "- AC-1: b\n",
    "AC-2",
    "| File | Test |\n|-|-|\n",
    "| Criterion | Severity |\n|-|-|\n",
    "|",
    "`",
]
FRAGMENTS += ["a/b.py:3", "\n", "Verdict", ":", "# ", "[", "&a", "*a", "## Already true\n", "..", "/"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=400)
@given(
    name=st.sampled_from(list(FILES)), pieces=st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=12)
)
def test_any_text_gives_blockers_or_none_and_the_same_with_crlf(faults, name, pieces):
    text = "".join(pieces).replace("\r", "")
    with suppress(UnicodeEncodeError):
        assert faults(name, text) == faults(name, text.replace("\n", "\r\n"))
