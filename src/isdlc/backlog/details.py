"""What `show` tells."""

import os

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.draft import read_draft
from isdlc.backlog.planning import waiting_on
from isdlc.backlog.resolve import resolve
from isdlc.project.layout import ITEMS
from isdlc.project.quoting import shell_word


def details(catalog: Catalog, query: str) -> dict[str, object]:
    item = resolve(catalog, query, only_looking=True)
    name = shell_word(item.name)
    steps = {
        "raw": f"run `isdlc analyze {name}`, or go straight to `isdlc build {name}`",
        "partial": f"run `isdlc analyze {name}` to go on",
        "analyzed": f"run `isdlc build {name}`",
        "building": "run `isdlc status`",
        "done": "pick another item from `isdlc list`",
    }
    return item.summary()._asdict() | {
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
