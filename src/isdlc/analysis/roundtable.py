"""The briefs of an attended analysis: one step at a time, each ending in a menu."""

import re

from isdlc.phases.steps import Step
from isdlc.project.content import read_content
from isdlc.project.layout import Project
from isdlc.project.text import quoted

MENU = "[E] Elaborate with all three voices   [C] Continue   [S] Skip the rest of this phase   or type your feedback"


def voices(project: Project) -> dict[str, str]:
    """From the one agent file."""
    return dict(re.findall(r"(?m)^- ([a-z-]+): (.+)$", read_content(project, "claude/agents/roundtable-analyst.md")))


def step_text(project: Project, step: Step, agenda: list[Step]) -> str:
    lead = f"The {step.persona.replace('-', ' ')} leads, and {voices(project).get(step.persona, 'asks the questions.')}"
    number = [one.id for one in agenda].index(step.id) + 1
    place = f"Step {step.id}, {step.title} ({number} of {len(agenda)}; depth {step.depth})"
    writes = f"It writes {', '.join(f'`{name}`' for name in step.outputs)}." if step.outputs else ""
    writes += " Do only this step now: the gate comes after the last." if number < len(agenda) else ""
    return "\n\n".join(filter(None, [f"## {place}", f"{lead} {writes}".strip(), step.guidance()]))


def feedback_text(feedback: str) -> str:
    return f"The user has read the draft and says this. Change the draft to match.\n\n{quoted(feedback)}"
