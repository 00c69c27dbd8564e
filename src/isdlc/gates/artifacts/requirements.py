"""Phase 01: stories, and their acceptance criteria."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from isdlc.gates.artifacts.citations import check_citations
from isdlc.gates.artifacts.markdown import Block, says_something, sections
from isdlc.gates.blocker import Blocker
from isdlc.gates.subject import Subject
from isdlc.project.layout import REQUIREMENTS
from isdlc.project.text import clip, one_line

# `AC-3` and `AC-001-02`, and also `AC3`, `AC 3` and `AC_3`, which all mean `AC-3`.
CRITERION_ID = r"(?i:(?<![^\W_])AC(?:-[^\W_]+(?:_[^\W_]+)*|[ _.#\u2010-\u2014]?\d+[a-z]?(?![^\W_]))(?:[-.]\d+)*)"
_OPEN_QUESTION = r"(?i)\[\s*(?:needs?[ _-]clarification|clarify)\b|needs[ _-]clarification\s*:"
_UNDECIDED = r"\bTB[DC]\b|\[TODO\b|\?\?\?"
_SCENARIO = r"(?is)(?:\[.?\] )?(?:\S+ )?_*given\b.*\bthen\b"
_STORY = r"^(?:story:? )?(US-\w+(?:[-.]\d+)*|Expected(?=(?: behaviou?r)?$))\W*(.*)"


class Criterion(NamedTuple):
    id: str
    text: str
    details: str = ""  # what is listed under it


class Story(NamedTuple):
    id: str
    title: str
    text: str
    criteria: list[Criterion]


def criterion_id(written: str) -> str:
    return re.sub(r"^AC[\W_]?", "AC-", written.upper())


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


def texts_of(subject: Subject) -> dict[str, str]:
    """Each criterion's text, by its id."""
    return {criterion.id: criterion.text for criterion in criteria_of(subject)}


def _criteria(blocks: list[Block]) -> list[Criterion]:
    found = []
    for index, block in enumerate(blocks):
        for name, text in _defined_in(block):
            details = [one_line(below.text) for below in _listed_under(blocks, index)]
            if details and not text:
                text = details[0] if block.kind == "heading" else " ".join(details)
            found.append(Criterion(name, text, " ".join(details)))
    return found


def _defined_in(block: Block) -> list[tuple[str, str]]:
    """Each id with its text. A list item or row may open with a bare id; a line of prose needs a colon after it."""
    starts = list(re.finditer(rf"(?m)^({CRITERION_ID}):", block.text))
    opening = re.match(rf"(?:\[.?\] )?[_\[(]*({CRITERION_ID})[_\]]*[\s:.)\u2013\u2014-]*", block.text)
    if opening and block.kind != "paragraph":
        starts = [opening, *(start for start in starts if start.start() >= opening.end())]
    ends = [start.start() for start in starts[1:]] + [len(block.text)]
    return [
        (criterion_id(start[1]), " ".join(block.text[start.end() : end].split()))
        for start, end in zip(starts, ends, strict=False)
    ]


def _listed_under(blocks: list[Block], index: int) -> Iterator[Block]:
    """The blocks that go on with the criterion at this index."""
    owner = blocks[index]

    def belongs(block: Block) -> bool:
        if block.kind == "heading" or _defined_in(block):
            return False
        return owner.kind == "heading" or block.depth > owner.depth or (block.kind == "paragraph" and block.depth > 0)

    return takewhile(belongs, (blocks[below] for below in range(index + 1, len(blocks))))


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
    yield from _check_unread(subject, set(uses))
    yield from _check_decided(subject)
    blocks = subject.blocks(REQUIREMENTS)
    in_criteria = _blocks_of_criteria(blocks)
    prose = [block for index, block in enumerate(blocks) if index not in in_criteria]
    yield from check_citations(subject, REQUIREMENTS, prose)
    yield from check_citations(subject, REQUIREMENTS, blocks, may_be_examples=True)


def _blocks_of_criteria(blocks: list[Block]) -> set[int]:
    indexes: set[int] = set()
    for index, block in enumerate(blocks):
        if _defined_in(block):
            indexes.update(range(index, index + 1 + len(list(_listed_under(blocks, index)))))
    return indexes


def _check_unread(subject: Subject, read: set[str]) -> Iterator[Blocker]:
    """Whatever looks like a criterion and was not read as one would never be tested."""
    blocks = subject.blocks(REQUIREMENTS)
    outside = {criterion.id for criterion in _criteria(blocks)} - read
    for name in sorted(outside):
        yield subject.malformed(REQUIREMENTS, f"has {name} outside any story", "Move it under a `US-` heading.")
    text = re.sub(r"(?s)<!--.*?-->", "", subject.text(REQUIREMENTS))
    written = re.findall(rf"(?m)({CRITERION_ID})[*_\])]*[ \t]*:|^[ \t>*_+-]*({CRITERION_ID})\W+(?i:given)\b", text)
    for name in sorted({criterion_id("".join(ids)) for ids in written} - read - outside):
        fix = f"Give it a list item of its own, outside any code block: `- {name}: Given ...`."
        yield subject.malformed(REQUIREMENTS, f"has {name} where it is not read as a criterion", fix)
    for _, body in sections(blocks, _STORY):
        in_criteria = _blocks_of_criteria(body)
        for index, block in enumerate(body):
            if block.kind == "item" and index not in in_criteria and re.match(_SCENARIO, block.text):
                fault = f'has a criterion with no id: "{clip(one_line(block.text), 60)}"'
                yield subject.malformed(REQUIREMENTS, fault, "Begin it with an id, such as `AC-3:`.")


def _check_decided(subject: Subject) -> Iterator[Blocker]:
    blocks = subject.blocks(REQUIREMENTS)
    in_criteria = _blocks_of_criteria(blocks)
    for index, block in enumerate(blocks):
        words = block.text
        for cell in block.cells:
            for value in cell.code:  # a value in backticks may be any text
                words = words.replace(value, "", 1)
        unquoted = re.sub(r'"[^"]*"|\u201c[^\u201d]*\u201d|(?<!\w)\'\w+\'', "", words)
        if re.search(_OPEN_QUESTION, words) or (index in in_criteria and re.search(_UNDECIDED, unquoted)):
            fault = f'leaves a question open: "{clip(one_line(block.text), 160)}"'
            fix = "Settle it, or choose the likeliest answer and record that under `## Assumptions`."
            yield subject.malformed(REQUIREMENTS, fault, fix)
