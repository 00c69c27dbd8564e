"""`verify` and `report`."""

from argparse import Namespace

from isdlc.cli.answers import reply_with
from isdlc.cli.command import ITEM, argument, command, item_names
from isdlc.cli.reply import Reply
from isdlc.phases.answer import Answer
from isdlc.project.layout import Project


@command(
    "Run the gates again from git alone, and check the evidence against the tree",
    argument("item", nargs="?", metavar="ITEM", help="by default all that this branch built", completer=item_names),
    argument("--base", metavar="REF", help="the branch that this one will be merged into"),
)
def verify(project: Project, args: Namespace) -> Reply:
    from isdlc.delivery.verify import verify

    found = verify(project, args.item, args.base)
    verdict = "does not hold" if found.blockers else "holds"
    return reply_with(
        Answer(
            item=found.items[-1],
            state="blocked" if found.blockers else "done",
            summary=f"The evidence for {', '.join(found.items)} {verdict}, against {found.base[:12] or 'its base'}.",
            blockers=found.blockers,
            notes=found.notes,
            next="do not merge this" if found.blockers else f"read `isdlc report {found.items[-1]}`",
        )
    )


@command("Print a built item's report", ITEM)
def report(project: Project, args: Namespace) -> Reply:
    from isdlc.delivery.report import read_report

    text = read_report(project, args.item)
    return Reply({"report": text}, lambda: [("", text.rstrip())])
