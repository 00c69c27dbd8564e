"""The commands that change the backlog."""

from argparse import Namespace

from isdlc.backlog import edit as edits
from isdlc.backlog.add import Request
from isdlc.backlog.item import Item
from isdlc.backlog.planning import PRIORITIES, Plan
from isdlc.cli.command import ITEM, argument, command, flag, read_input
from isdlc.cli.reply import Reply, next_step, notes
from isdlc.project.errors import USAGE_ERROR, Refusal
from isdlc.project.layout import Project
from isdlc.project.quoting import shell_word
from isdlc.project.text import clip, counted
from isdlc.trackers.intake import take_in

_FIELDS = (
    argument("--body", metavar="TEXT", help="the draft's text"),
    argument("--body-file", metavar="PATH", help="the same from a file, or - for standard input"),
    argument("--priority", type=str.lower, choices=[*PRIORITIES, "none"], help="how urgent it is"),
    argument("--label", action="append", default=[], help="repeat it, or separate labels by commas"),
    argument("--depends-on", action="append", default=[], metavar="ITEM", help="an item that must be done first"),
)


def _body(args: Namespace) -> str | None:
    if args.body_file:  # kept, because a menu repeats the command and standard input cannot be read twice
        args.body, args.body_file = "\n\n".join(filter(None, [args.body, read_input(args.body_file)])), None
    body: str | None = args.body
    return body


@command(
    "Add an idea or a ticket to the backlog",
    argument("text", nargs="+", metavar="TEXT", help="a title (and more lines), #42, PROJ-7, an issue's URL, or -"),
    *_FIELDS,
    flag("--update", "if it is there already, add this to it"),
    argument("--rename", metavar="TITLE", help="add it under this title"),
)
def add(project: Project, args: Namespace) -> Reply:
    text = read_input("-") if args.text == ["-"] else " ".join(args.text)
    plan = Plan(args.priority, args.label, depends_on=args.depends_on)
    item, remarks = take_in(project, Request(text, _body(args) or "", plan, args.update, args.rename))
    name = " ".join(filter(None, [item.number, item.slug]))
    told = f"{'Saved' if args.update else 'Added'} {name}: {clip(item.title, 100)}"
    step = f"run `isdlc analyze {item.slug}`, or go straight to `isdlc build {item.slug}`"
    return Reply(item._asdict() | {"notes": remarks}, lambda: [("good", told), *notes(remarks), next_step(step)])


@command(
    "Change an item's title, text, priority, labels or dependencies",
    ITEM,
    argument("--title", help="its folder keeps its name"),
    *_FIELDS,
    argument("--note", metavar="TEXT", help="add this to the draft, where --body replaces it"),
    argument("--unlabel", action="append", default=[], metavar="LABEL", help="remove a label"),
    argument("--independent-of", action="append", default=[], metavar="ITEM", help="remove a dependency"),
)
def edit(project: Project, args: Namespace) -> Reply:
    plan, body = Plan(args.priority, args.label, args.unlabel, args.depends_on, args.independent_of), _body(args)
    if not any(plan) and (args.title, body, args.note) == (None, None, None):
        raise Refusal(USAGE_ERROR, "Nothing to change was given.", "Run `isdlc edit --help`.")
    return _changed("Saved", edits.edit(project, args.item, plan, args.title, body, args.note), "run `isdlc list`")


@command("Mark an item finished without building it", ITEM)
def close(project: Project, args: Namespace) -> Reply:
    return _changed("Closed", edits.close(project, args.item), "run `isdlc archive` to move it to Completed")


@command("Open a finished item again", ITEM)
def reopen(project: Project, args: Namespace) -> Reply:
    item = edits.reopen(project, args.item)
    return _changed("Reopened", item, f"run `isdlc build {shell_word(item.name)}`, or `isdlc list`")


@command("Move finished items, with their notes, to Completed")
def archive(project: Project, _: Namespace) -> Reply:
    items = edits.archive(project)
    lines = [("good", f"Moved {counted(len(items), 'item')} to Completed."), next_step("run `isdlc list`")]
    return Reply({"items": [item.summary()._asdict() for item in items]}, lambda: lines)


def _changed(verb: str, item: Item, step: str) -> Reply:
    return Reply(
        item.summary()._asdict(),
        lambda: [("good", f"{verb} {item.name}: {clip(item.title, 100)}"), next_step(step)],
    )
