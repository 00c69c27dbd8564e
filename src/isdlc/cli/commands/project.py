"""`project`."""

from argparse import Namespace
from pathlib import Path

from isdlc.cli.command import argument, command, required_name
from isdlc.cli.reply import Line, Reply, next_step
from isdlc.project.layout import Project


@command(
    "Manage the projects of a monorepo",
    argument("action", choices=["add", "list", "scan", "select"]),
    argument("name", nargs="?", metavar="DIR|NAME", help="a folder for add, else a project"),
    argument("--name", dest="called", metavar="NAME", help="by default the folder's"),
)
def project(here: Project, args: Namespace) -> Reply:
    from isdlc.hosts import projects
    from isdlc.project.monorepo import registered, selected

    top = Project(here.top or here.root)
    if args.action == "add":
        projects.add_project(top, Path(required_name(args, "a folder")), args.called)
    elif args.action == "scan":
        projects.scan_projects(top)
    elif args.action == "select":
        projects.select_project(top, required_name(args, "a project"))
    known = [
        {"name": name, "path": path, "selected": name == selected(top.root)}
        for name, path in registered(top.root).items()
    ]
    lines: list[Line] = [("", f"{'*' if one['selected'] else ' '} {one['name']:<20} {one['path']}") for one in known]
    step = "work in a project's folder, or give --project NAME" if known else "run `isdlc project add DIR`"
    return Reply({"projects": known}, lambda: [*(lines or [("", "No projects.")]), next_step(step)])
