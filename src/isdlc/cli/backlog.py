"""`add`, `list` and `show`."""

from argparse import Namespace

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.entry import MARKERS
from isdlc.backlog.item import Item
from isdlc.backlog.listing import listing
from isdlc.cli.command import ITEM, Line, Reply, argument, command, flag
from isdlc.project.layout import Project
from isdlc.project.text import clip, one_line


@command(
    "Add an item to the backlog",
    argument("text", nargs="+", metavar="TEXT", help="its first line is the title"),
    flag("--update", "if it is there already, add this text to its draft"),
    argument("--rename", metavar="TITLE", help="add it under this title"),
)
def add(project: Project, args: Namespace) -> Reply:
    from isdlc.backlog.add import add

    item = add(project, " ".join(args.text), update=args.update, rename=args.rename)
    told = f"{'Saved' if args.update else 'Added'} {item['number']} {item['slug']}: {clip(str(item['title']), 100)}"
    step = f"Next: run `isdlc analyze {item['slug']}`, or go straight to `isdlc build {item['slug']}`"
    return Reply(item, lambda: [("good", told), ("", step)])


@command("List the open items", flag("--all", "include finished items"))
def list_items(project: Project, args: Namespace) -> Reply:
    items, notes = listing(Catalog(project), everything=args.all)

    def lines() -> list[Line]:
        step = "run `isdlc show ITEM`, `isdlc analyze ITEM` or `isdlc build ITEM`"
        empty = [] if items else [("", "No items." if args.all else "No open items.")]
        ending = ("quiet", f"Next: {step if items else 'run `isdlc add TEXT`'}")
        return [*map(_row, items), *empty, *(("warn", f"Note: {note}") for note in notes), ending]

    return Reply({"items": [item.summary() for item in items], "notes": notes} if args.json else None, lines)


def _row(item: Item) -> Line:
    status = item.status
    label = item.number or (item.entry and item.entry.label) or item.source_id or "-"
    suffix = "  (building)" if status == "building" else ""
    marker = MARKERS.get(status) or MARKERS[item.meta.analysis_status]
    style = {"done": "quiet", "building": "strong"}.get(status, "")
    return style, f"{label:>7} [{marker}] {clip(one_line(item.title), 110)}{suffix}"


@command("Show one item", ITEM)
def show(project: Project, args: Namespace) -> Reply:
    from isdlc.backlog.listing import details

    item = details(Catalog(project), args.item)

    def lines() -> list[Line]:
        keys = ("slug", "number", "status", "source_id", "phases_completed", "branch", "folder", "files")
        facts = [(key, ", ".join(value) if isinstance(value := item[key], list) else value) for key in keys]
        body = str(item["draft"]).partition("\n")[2].strip()
        return [
            ("strong", str(item["title"])),
            *(("", f"  {key.partition('_')[0]:<9}{value}") for key, value in facts if value),
            *([("", f"\n{body}\n")] if body else []),
            ("", f"Next: {item['next']}"),
        ]

    return Reply(item, lines)
