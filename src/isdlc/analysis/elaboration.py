"""A step discussed by all three voices: opened from the menu, and closed by its record."""

import re
from collections.abc import Iterator

from isdlc.analysis.roundtable import voices
from isdlc.backlog.meta import Meta
from isdlc.gates.artifacts.markdown import has_content, sections
from isdlc.gates.blocker import Blocker
from isdlc.gates.subject import Subject, Unreadable
from isdlc.phases.steps import Step
from isdlc.project.content import filled
from isdlc.project.errors import Refusal
from isdlc.project.layout import ITEMS, Project
from isdlc.project.text import now

DECISIONS = "decisions.md"
_MOST_ELABORATIONS = 2


def open_elaboration(meta: Meta, step: Step) -> None:
    held = _elaborations(meta)
    own = [entry for entry in held if entry.get("step_id") == step.id]
    if own and own[-1].get("open"):
        return
    if len(own) >= _MOST_ELABORATIONS:
        message = f"Step {step.id} has been elaborated {len(own)} times."
        raise Refusal("ERR-ANALYZE-009", message, "Give feedback or continue; what is unsettled is an open question.")
    heading = f"{step.id} {step.title}, discussion {len(own) + 1}"
    meta.data["elaborations"] = [*held, {"step_id": step.id, "timestamp": now(), "heading": heading, "open": True}]


def elaboration_text(project: Project, slug: str, step: Step, meta: Meta) -> str:
    """Empty unless one is open."""
    headings = _open_headings(meta)
    everyone = "\n".join(f"- The {name.replace('-', ' ')} {asks}" for name, asks in voices(project).items())
    facts = {"lead": step.persona.replace("-", " "), "voices": everyone, "dir": f"{ITEMS}/{slug}"}
    return filled(project, "briefs/elaborate.md", **facts, heading=headings[0]).strip() if headings else ""


def check_elaborations(subject: Subject, meta: Meta) -> Iterator[Blocker]:
    for heading in _open_headings(meta):
        try:
            blocks = [block for _, body in sections(subject.blocks(DECISIONS), re.escape(heading)) for block in body]
        except Unreadable as unreadable:
            yield unreadable.blocker
            return
        if not all(
            any(has_content(body) for _, body in sections(blocks, part)) for part in ("decisions", "open questions")
        ):
            fix = f"Under `## {heading}`, write `### Decisions` and `### Open questions`."
            yield subject.malformed(DECISIONS, "does not record the discussion", fix)


def close_elaborations(meta: Meta) -> None:
    for entry in _elaborations(meta):
        entry.pop("open", None)


def _open_headings(meta: Meta) -> list[str]:
    return [str(entry.get("heading")) for entry in _elaborations(meta) if entry.get("open")]


def _elaborations(meta: Meta) -> list[dict[str, object]]:
    held = meta.data.get("elaborations")
    return [entry for entry in held if isinstance(entry, dict)] if isinstance(held, list) else []
