"""`skill`."""

from argparse import Namespace
from pathlib import Path

from isdlc.cli.command import argument, command, flag, required_name
from isdlc.cli.reply import Line, Reply, next_step
from isdlc.project.errors import USAGE_ERROR, Refusal
from isdlc.project.layout import Project


@command(
    "Manage your team's own guidance, which appears in the briefs of the phases that it is wired to",
    argument("action", choices=["add", "wire", "list", "remove"]),
    argument("name", nargs="?", metavar="PATH|NAME", help="a Markdown file for add, else a skill"),
    argument("--phases", "--phase", action="append", default=[], help="such as 05,06"),
    flag("--overwrite", "replace a skill of the same name"),
    flag("--keep-file", "on remove, leave its file"),
)
def skill(project: Project, args: Namespace) -> Reply:
    from isdlc.phases import skills

    if args.action == "add":
        skills.add_skill(project, Path(required_name(args, "a file")), args.phases, args.overwrite)
    elif args.action == "wire":
        if not args.phases:
            raise Refusal(USAGE_ERROR, "No phases were given.", "Add --phases, such as --phases 05,06.")
        skills.wire_skill(project, required_name(args, "a skill"), args.phases)
    elif args.action == "remove":
        skills.remove_skill(project, required_name(args, "a skill"), args.keep_file)
    known = skills.list_skills(project)
    unwired = next((one.name for one in known if not one.phases), None)
    lines: list[Line] = [
        ("", f"{one.name} ({', '.join(one.phases) or 'not wired'}): {one.description}") for one in known
    ]
    step = f"run `isdlc skill wire {unwired} --phases 06`, with its phases" if unwired else "build an item"
    return Reply(
        {"skills": [one._asdict() for one in known]},
        lambda: [*(lines or [("", "No skills.")]), next_step(step)],
    )
