"""`scan`."""

from argparse import Namespace

from isdlc.cli.command import argument, command, positive, read_input
from isdlc.cli.reply import Line, Reply, next_step, notes
from isdlc.project.layout import Project


@command(
    "Rank the files that a change will touch",
    argument("text", nargs="+", metavar="TEXT", help="the change or bug in words, or - for standard input"),
    argument("--top", type=positive, default=10, metavar="N", help="how many files"),
)
def scan(project: Project, args: Namespace) -> Reply:
    from isdlc.scan.survey import survey

    found = survey(project, read_input("-") if args.text == ["-"] else " ".join(args.text), args.top)
    lines: list[Line] = [
        *(line for m in found.files for line in (("", f"{m.score:4.0%}  {m.path}"), ("quiet", f"      {m.why}"))),
        *(("", f"{label}: {', '.join(paths)}") for label, paths in found.around().items()),
        ("", f"Scope: {found.scope}" if found.files else "No file matches."),
        *notes(found.overlaps),
        next_step("read the first files, or run `isdlc add TEXT`"),
    ]
    return Reply(found._asdict() | {"files": [match._asdict() for match in found.files]}, lambda: lines)
