"""Phase 01: stories, and their acceptance criteria."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from isdlc.gates.artifacts.markdown import Block, says_something, sections
from isdlc.gates.blocker import Blocker
from isdlc.gates.subject import Subject
from isdlc.project.layout import REQUIREMENTS

CRITERION_ID = r"(?i:AC-\w+(?:[-.]\d+)*)"
_STORY = r"^(?:story:? )?(US-\w+(?:[-.]\d+)*|Expected(?=(?: behaviou?r)?$))\W*(.*)"


class Criterion(NamedTuple):
    id: str
    text: str


class Story(NamedTuple):
    id: str
    title: str
    text: str
    criteria: list[Criterion]


def stories(subject: Subject) -> list[Story]:
    found = []
    for heading, body in sections(subject.blocks(REQUIREMENTS), _STORY):
        story_id, title = re.findall(_STORY, heading.text, re.IGNORECASE)[0]
        told = next((block.text for block in body if block.kind == "paragraph" and not _criteria([block])), "")
        found.append(Story(story_id.upper(), title, " ".join(told.split()), _criteria(body)))
    return found


def criteria(subject: Subject) -> list[Criterion]:
    return [criterion for story in stories(subject) for criterion in story.criteria]


def criteria_of(subject: Subject) -> list[Criterion]:
    """None in a workflow that has no requirements."""
    return criteria(subject) if subject.has("requirements") else []


def _criteria(blocks: list[Block]) -> list[Criterion]:
    found = []
    for index, block in enumerate(blocks):
        # A list item or row may open with a bare id; a line of prose needs the colon to be a definition.
        opening = rf"\A(?:\[.?\] )?_*({CRITERION_ID})_*[\s:.)\u2013\u2014-]*|" if block.kind != "paragraph" else "()$^|"
        parts = re.split(rf"(?m){opening}^({CRITERION_ID}):", block.text)
        for first, later, text in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            if block.kind == "heading" and not text.strip() and blocks[index + 1 :]:
                text = blocks[index + 1].text
            if first or later:
                found.append(Criterion((first or later).upper(), " ".join(text.split())))
    return found


def check(subject: Subject) -> Iterator[Blocker]:
    found = stories(subject)
    if not found:
        yield subject.malformed(REQUIREMENTS, "has no story", "Give each story a heading such as `### US-1: Title`.")
        return
    for story in found:
        if not story.criteria:
            fix = "Add list items such as `- AC-1: Given ..., when ..., then ...` under its heading."
            yield subject.malformed(REQUIREMENTS, f"gives {story.id} no criteria", fix)
        for criterion in story.criteria:
            if not says_something(criterion.text):
                yield subject.malformed(REQUIREMENTS, f"leaves {criterion.id} blank", "Say what must be observed.")
    uses = Counter(criterion.id for story in found for criterion in story.criteria)
    for name, count in uses.items():
        if count > 1:
            yield subject.malformed(
                REQUIREMENTS, f"uses {name} {count} times", "Number criteria across the whole file."
            )
    for name in dict.fromkeys(criterion.id for criterion in _criteria(subject.blocks(REQUIREMENTS))):
        if name not in uses:
            yield subject.malformed(REQUIREMENTS, f"has {name} outside any story", "Move it under a `US-` heading.")
