"""`list` and `show`."""

import sys
from argparse import Namespace

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.details import details
from isdlc.backlog.item import Summary
from isdlc.backlog.lines.entry import MARKERS
from isdlc.backlog.listing import Filter, listing
from isdlc.backlog.planning import PRIORITIES
from isdlc.cli.command import ITEM, argument, command, flag
from isdlc.cli.reply import Line, Reply, next_step, notes
from isdlc.cli.terminal import columns
from isdlc.project.layout import STATE, Project
from isdlc.project.text import clip, one_line


@command(
    "List the open items",
    argument("words", nargs="*", metavar="WORD", help="only items whose title, labels or draft hold all of these"),
    flag("--all", "include finished items"),
    flag("--ready", "only items that wait on nothing, most urgent first"),
    argument("--status", action="append", default=[], choices=[*MARKERS, "building"], help="repeat for several"),
    argument("--label", action="append", default=[], help="repeat to need several"),
    argument("--priority", choices=PRIORITIES, help="only this priority"),
    argument("--source", help="manual, github or jira"),
)
def list_items(project: Project, args: Namespace) -> Reply:
    wanted = Filter(args.all, args.ready, args.words, args.status, args.label, args.priority, args.source)
    items, unread = listing(Catalog(project), wanted)

    if not items and (project.root / STATE).exists():
        from isdlc.workflow.answers import unmerged

        unread += [f"{slug} is finished on {branch}, and not merged." for slug, branch in unmerged(project).items()]

    def lines() -> list[Line]:
        width = columns() if sys.stdout.isatty() else 1000
        step = "run `isdlc show ITEM`, `isdlc analyze ITEM` or `isdlc build ITEM`" if items else "run `isdlc add TEXT`"
        return [
            *([row(item, width) for item in items] or [("", "No items.")]),
            *notes(unread),
            next_step(step),
        ]

    return Reply({"items": [item._asdict() for item in items], "notes": unread} if args.json else None, lines)


_ROW_STYLES = {"done": "quiet", "building": "strong"}


def row(item: Summary, width: int) -> Line:
    start, end = f"{item.number or item.source_id or '-':>7} [{item.marker}] ", ""
    if item.priority or item.labels or item.status == "building":
        tags = [item.status if item.status == "building" else None, item.priority, *item.labels]
        end = clip(f"  ({one_line(', '.join(filter(None, tags)))})", width // 3)
    return _ROW_STYLES.get(item.status, ""), start + clip(one_line(item.title), width - len(start + end) - 1) + end


_SHOWN = {
    "slug": "slug",
    "number": "number",
    "status": "status",
    "source_id": "ticket",
    "type": "type",
    "priority": "priority",
    "labels": "labels",
    "depends_on": "needs",
    "waiting_on": "waits on",
    "phases_completed": "phases",
    "branch": "branch",
    "folder": "folder",
    "files": "files",
}


@command("Show one item", ITEM)
def show(project: Project, args: Namespace) -> Reply:
    item = details(Catalog(project), args.item)

    def lines() -> list[Line]:
        facts = {
            name: ", ".join(value) if isinstance(value := item[key], (list, tuple)) else value
            for key, name in _SHOWN.items()
        }
        body = str(item["draft"]).partition("\n")[2].strip()
        return [
            ("strong", str(item["title"])),
            *(("", f"  {name:<10}{value}") for name, value in facts.items() if value),
            *([("", f"\n{body}\n")] if body else []),
            next_step(str(item["next"])),
        ]

    return Reply(item, lines)
