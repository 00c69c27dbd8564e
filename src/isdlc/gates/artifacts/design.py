"""Phases 03 and 04: a decision between options, then interfaces and modules."""

import re
from collections.abc import Iterator

from isdlc.gates.artifacts.citations import check_citations
from isdlc.gates.artifacts.markdown import Block, has_content, says_something, sections
from isdlc.gates.blocker import Blocker
from isdlc.gates.subject import Subject
from isdlc.project.text import one_line

ARCHITECTURE = "architecture-overview.md"
INTERFACES = "interface-spec.yaml"
MODULES = "module-designs"


def check_architecture(subject: Subject) -> Iterator[Blocker]:
    blocks = subject.blocks(ARCHITECTURE)
    if not _records(blocks, "options?|alternatives?"):
        yield subject.malformed(ARCHITECTURE, "records no options", "List them under `## Options`.")
    if not _records(blocks, "decisions?"):
        yield subject.malformed(ARCHITECTURE, "records no decision", "Say which, and why, under `## Decision`.")
    yield from check_citations(subject, ARCHITECTURE, blocks)


def _records(blocks: list[Block], topic: str) -> bool:
    """Under a heading for the topic, or after it as a label."""
    labelled = (re.match(rf"(?is)(?:{topic}):(.*)", block.text) for block in blocks)
    own_sections = (body for heading, body in sections(blocks, rf"\b(?:{topic})\b") if heading.level > 1)
    title_sections = (body for _, body in sections(blocks, rf"^(?:{topic})$"))
    return any(map(has_content, (*own_sections, *title_sections))) or any(
        label and says_something(label[1]) for label in labelled
    )


def check_interfaces(subject: Subject) -> Iterator[Blocker]:
    import yaml

    try:
        documents = list(yaml.compose_all(subject.text(INTERFACES), Loader=yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError) as error:
        fix = "Mend it. Quote any value that holds a colon or begins with a bracket."
        yield subject.malformed(INTERFACES, f"does not parse: {one_line(str(error))}", fix)
        return
    values = [
        entry[1] if isinstance(entry, tuple) else entry
        for document in documents
        if isinstance(document, yaml.CollectionNode)
        for entry in document.value
    ]
    if not any(says_something(value.value) if isinstance(value.value, str) else value.value for value in values):
        yield subject.malformed(INTERFACES, "describes no interface", "List each under `interfaces:`.")


def check_modules(subject: Subject) -> Iterator[Blocker]:
    names = [f"{MODULES}/{file.name}" for file in sorted((subject.folder / MODULES).glob("*.md"))]
    if not names:
        message = f"{subject.path(MODULES)}/ holds no Markdown file."
        yield Blocker("artifact-missing", message, "Write one for each module that changes.")
    for name in names:
        if not has_content(subject.blocks(name)) and "```" not in subject.text(name):
            yield subject.malformed(name, "has only headings", "Say what the module does and how it fails.")
        yield from check_citations(subject, name, subject.blocks(name), may_be_examples=True)
