"""What `list` and `show` tell."""

import os

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.draft import read_draft
from isdlc.backlog.item import Item
from isdlc.backlog.resolve import resolve
from isdlc.project.layout import BACKLOG, ITEMS


def listing(catalog: Catalog, *, everything: bool) -> tuple[list[Item], list[str]]:
    """The items, and notes on whatever could not be read."""
    wanted = [pair for pair in catalog.pairs if everything or not pair[1] or pair[1].status != "done"]
    items = [catalog.item(*pair) for pair in wanted]
    notes = list(dict.fromkeys(item.broken.message for item in items if item.broken))
    document = catalog.document
    ours = (document.section("Open"), document.section("Completed"))
    headings = [s for s in document.sections if s.level > 1 and not s.list_end and s not in ours]
    if document.unread or len(headings) > max(0, len(document.entries) - 1):
        notes.append(f"No items were read from the headings, tables or bullets of {BACKLOG} that have no checkbox.")
    return [item for item in items if everything or item.status != "done"], notes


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
        "folder": item.slug and f"{ITEMS}/{item.slug}",
        "files": sorted(os.listdir(catalog.project.item_dir(item.slug))) if item.slug else [],
        "draft": read_draft(catalog.project, item.slug) if item.slug else "",
        "branch": item.meta.table("build").get("branch"),
        "costs": item.meta.table("costs"),
        "next": steps[item.status],
    }
