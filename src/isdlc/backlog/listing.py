"""What `list` tells."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from isdlc.backlog.cache import remembered
from isdlc.backlog.catalog import Catalog, Pair
from isdlc.backlog.draft import read_draft
from isdlc.backlog.item import Summary
from isdlc.backlog.lines.document import COMPLETED, OPEN, Document
from isdlc.backlog.planning import unfinished, urgency
from isdlc.project.errors import Refusal
from isdlc.project.layout import BACKLOG
from isdlc.project.text import some


class Filter(NamedTuple):
    everything: bool = False
    ready: bool = False
    words: Sequence[str] = ()
    statuses: Sequence[str] = ()
    labels: Sequence[str] = ()
    priority: str | None = None
    source: str | None = None


def listing(catalog: Catalog, wanted: Filter) -> tuple[list[Summary], list[str]]:
    """The items, and notes on whatever could not be read."""
    everything = wanted.everything or "done" in wanted.statuses
    pairs = [(slug, entry) for slug, entry in catalog.pairs if everything or not entry or entry.status != "done"]
    items, broken = _summaries(catalog, pairs)
    items = [item for item in items if everything or item.status != "done"]
    if wanted.words or wanted.statuses or wanted.labels or wanted.priority or wanted.source:
        items = [item for item in items if _matches(catalog, item, wanted)]
    if wanted.ready:
        idle = [item for item in items if item.status not in ("done", "building") and item.slug not in broken]
        items = [item for item in idle if not unfinished(catalog, item.depends_on)]
        items.sort(key=lambda item: urgency(item.priority))
    return items, [*broken.values(), *_passed_over(catalog.document), *_spaced_wrongly(catalog.document)]


def _summaries(catalog: Catalog, pairs: list[Pair]) -> tuple[list[Summary], dict[str | None, str]]:
    """With them, by slug, why any meta.json cannot be read."""
    broken = {}

    def read(number: int) -> tuple[object, ...] | None:
        item = catalog.item(*pairs[number])
        if item.broken:
            broken[item.slug] = item.broken.message
        return None if item.broken else tuple(item.summary())

    text = catalog.document.lines
    lines = [text[entry.line] if entry else "" for _, entry in pairs]
    rows = remembered(catalog.project, "summaries", [slug for slug, _ in pairs], read, lines)
    items = [
        Summary._make(row) if row else catalog.item(*pair).summary() for row, pair in zip(rows, pairs, strict=True)
    ]
    return items, broken


def _passed_over(document: Document) -> list[str]:
    ours = (document.section(OPEN), document.section(COMPLETED))
    headings = [s for s in document.sections if s.level > 1 and not s.list_end and s not in ours]
    if document.unread or len(headings) > max(0, len(document.entries) - 1):
        return [f"No items were read from the headings, tables or bullets of {BACKLOG} that have no checkbox."]
    return []


def _spaced_wrongly(document: Document) -> list[str]:
    """Such a line looks like an item, but Markdown sees no list or checkbox in it."""
    suspects = [index for index, line in enumerate(document.lines) if "\xa0" in line]
    read = {entry.line for entry in document.entries} if suspects else set()
    starts = ((index, re.match(r"\s*[-*+][\s\d.]+\[.\]\s", document.lines[index])) for index in suspects)
    missed = [str(index + 1) for index, start in starts if index not in read and start and "\xa0" in start[0]]
    return [f"No-break spaces hide an item in {BACKLOG}, at line {some(missed)}. Use plain ones."] if missed else []


def _matches(catalog: Catalog, item: Summary, wanted: Filter) -> bool:
    labels = [label.casefold() for label in item.labels]
    return (
        (not wanted.statuses or item.status in wanted.statuses)
        and all(label.casefold() in labels for label in wanted.labels)
        and wanted.priority in (None, (item.priority or "").lower())
        and wanted.source in (None, item.source)
        and _mentions(catalog, item, " ".join(wanted.words).casefold().split(), labels)
    )


def _mentions(catalog: Catalog, item: Summary, words: list[str], labels: list[str]) -> bool:
    heading = " ".join([item.title, item.slug or "", item.source_id or "", *labels]).casefold()
    missing = [word for word in words if word not in heading]
    draft = ""
    if missing and item.slug:
        with suppress(Refusal):  # one unreadable draft must not stop a search
            draft = read_draft(catalog.project, item.slug).casefold()
    return all(word in draft for word in missing)
