"""What `list` and `show` tell."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.draft import read_draft
from isdlc.backlog.item import Item
from isdlc.backlog.planning import urgency, waiting_on
from isdlc.backlog.resolve import resolve
from isdlc.project.errors import Refusal
from isdlc.project.layout import BACKLOG, ITEMS


class Filter(NamedTuple):
    everything: bool = False
    ready: bool = False
    words: Sequence[str] = ()
    statuses: Sequence[str] = ()
    labels: Sequence[str] = ()
    priority: str | None = None
    source: str | None = None


def listing(catalog: Catalog, wanted: Filter) -> tuple[list[Item], list[str]]:
    """The items, and notes on whatever could not be read."""
    everything = wanted.everything or "done" in wanted.statuses
    items = catalog.items_of([pair for pair in catalog.pairs if everything or not pair[1] or pair[1].status != "done"])
    notes = list(dict.fromkeys(item.broken.message for item in items if item.broken))
    document = catalog.document
    ours = (document.section("Open"), document.section("Completed"))
    headings = [s for s in document.sections if s.level > 1 and not s.list_end and s not in ours]
    if document.unread or len(headings) > max(0, len(document.entries) - 1):
        notes.append(f"No items were read from the headings, tables or bullets of {BACKLOG} that have no checkbox.")
    items = [item for item in items if everything or item.status != "done"]
    if any(wanted[1:]):
        items = [item for item in items if _matches(catalog, item, wanted)]
    return sorted(items, key=urgency) if wanted.ready else items, notes


def _matches(catalog: Catalog, item: Item, wanted: Filter) -> bool:
    labels = [label.casefold() for label in item.meta.strings("labels")]
    if wanted.ready and (item.broken or item.status in ("done", "building") or waiting_on(catalog, item)):
        return False
    return (
        (not wanted.statuses or item.status in wanted.statuses)
        and all(label.casefold() in labels for label in wanted.labels)
        and wanted.priority in (None, (item.meta.text("priority") or "").lower())
        and wanted.source in (None, item.source)
        and _mentions(catalog, item, " ".join(wanted.words).casefold().split(), labels)
    )


def _mentions(catalog: Catalog, item: Item, words: list[str], labels: list[str]) -> bool:
    heading = " ".join([item.title, item.slug or "", item.source_id or "", *labels]).casefold()
    missing = [word for word in words if word not in heading]
    draft = ""
    if missing and item.slug:
        with suppress(Refusal):  # one unreadable draft must not stop a search
            draft = read_draft(catalog.project, item.slug).casefold()
    return all(word in draft for word in missing)


def details(catalog: Catalog, query: str) -> dict[str, object]:
    from shlex import quote

    item = resolve(catalog, query)
    name = quote(item.name)
    steps = {
        "raw": f"run `isdlc analyze {name}`, or go straight to `isdlc build {name}`",
        "partial": f"run `isdlc analyze {name}` to go on",
        "analyzed": f"run `isdlc build {name}`",
        "building": "run `isdlc status`",
        "done": "pick another item from `isdlc list`",
    }
    return item.summary() | {
        "type": item.meta.table("ticket").get("type") or None,
        "source_url": item.meta.text("source_url"),
        "waiting_on": waiting_on(catalog, item),
        "folder": item.slug and f"{ITEMS}/{item.slug}",
        "files": sorted(os.listdir(catalog.project.item_dir(item.slug))) if item.slug else [],
        "draft": read_draft(catalog.project, item.slug) if item.slug else "",
        "branch": item.meta.table("build").get("branch"),
        "costs": item.meta.table("costs"),
        "next": steps[item.status],
    }
