"""`import` and `sync`."""

from argparse import Namespace

from isdlc.cli.command import argument, command, flag, item_names
from isdlc.cli.reply import FINE, REFUSED, Line, Reply, next_step, notes
from isdlc.project.layout import Project
from isdlc.project.text import counted, some


@command(
    "Add every ticket that a query finds",
    argument("source", choices=["github", "jira"]),
    argument("query", nargs="*", metavar="QUERY", help="GitHub search terms or JQL; by default all that are open"),
)
def import_tickets(project: Project, args: Namespace) -> Reply:
    from isdlc.trackers.sync import import_tickets

    done = import_tickets(project, args.source, " ".join(args.query))
    told = f"Added {counted(len(done.added), 'item')}; {done.already_there} there already."
    return Reply(done._asdict(), lambda: [("good", told), next_step("run `isdlc list`")])


@command(
    "Refresh drafts from their tickets",
    argument("item", nargs="?", metavar="ITEM", help="by default every open item", completer=item_names),
    flag("--push", "also close the tickets of finished items"),
    argument("--to", default="", metavar="STATUS", help="the Jira status to move them to"),
)
def sync(project: Project, args: Namespace) -> Reply:
    from isdlc.trackers.sync import sync

    done = sync(project, args.item, args.push, args.to)
    lines: list[Line] = [
        ("good", f"Checked {counted(done.checked, 'item')}; updated {some(done.updated) or 'none'}."),
        *([("good", f"Closed {some(done.closed)}.")] if done.closed else []),
        *notes(done.notes),
        *(("bad", problem) for problem in done.problems),
        next_step("mend that, and sync again" if done.problems else "run `isdlc list`"),
    ]
    return Reply(done._asdict(), lambda: lines, REFUSED if done.problems else FINE)
