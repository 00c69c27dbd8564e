"""`skill`, `project` and `discover`."""

from argparse import Namespace
from pathlib import Path

from isdlc.cli.command import Line, Reply, argument, command, flag, may_prompt, notes
from isdlc.cli.driving import AGENT_OPTIONS, loop_for
from isdlc.project.errors import USAGE_ERROR, Refusal
from isdlc.project.layout import Project


def _require(args: Namespace, what: str) -> str:
    if not args.name:
        raise Refusal(USAGE_ERROR, f"{args.verb} {args.action} needs {what}.", f"Run `isdlc {args.verb} --help`.")
    return str(args.name)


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
        skills.add_skill(project, Path(_require(args, "a file")), args.phases, args.overwrite)
    elif args.action == "wire":
        if not args.phases:
            raise Refusal(USAGE_ERROR, "No phases were given.", "Add --phases, such as --phases 05,06.")
        skills.wire_skill(project, _require(args, "a skill"), args.phases)
    elif args.action == "remove":
        skills.remove_skill(project, _require(args, "a skill"), args.keep_file)
    known = skills.list_skills(project)
    unwired = next((one.name for one in known if not one.phases), None)
    lines: list[Line] = [
        ("", f"{one.name} ({', '.join(one.phases) or 'not wired'}): {one.description}") for one in known
    ]
    step = f"run `isdlc skill wire {unwired} --phases 06`, with its phases" if unwired else "build an item"
    return Reply(
        {"skills": [one._asdict() for one in known]},
        lambda: [*(lines or [("", "No skills.")]), ("strong", f"Next: {step}")],
    )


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
        projects.add_project(top, Path(_require(args, "a folder")), args.called)
    elif args.action == "scan":
        projects.scan_projects(top)
    elif args.action == "select":
        projects.select_project(top, _require(args, "a project"))
    known = [
        {"name": name, "path": path, "selected": name == selected(top.root)}
        for name, path in registered(top.root).items()
    ]
    lines: list[Line] = [("", f"{'*' if one['selected'] else ' '} {one['name']:<20} {one['path']}") for one in known]
    step = "work in a project's folder, or give --project NAME" if known else "run `isdlc project add DIR`"
    return Reply({"projects": known}, lambda: [*(lines or [("", "No projects.")]), ("strong", f"Next: {step}")])


@command(
    "Describe the project from its files, and write what set-up it lacks",
    flag("--refine", "have an agent propose a constitution of the project's own"),
    flag("--accept", "take that proposal"),
    *AGENT_OPTIONS,
)
def discover(here: Project, args: Namespace) -> Reply:
    from isdlc.hosts import discover as discovery

    found = discovery.discover(here)
    lines: list[Line] = [
        *(("", line) for line in discovery.describe(found.facts)),
        *(("good", f"Wrote {name}") for name in found.written),
        *notes(found.notes),
    ]
    brief, step = None, "run `isdlc discover --refine` to make the constitution your own, or add an item"
    if args.refine:
        loop = loop_for(here, args)
        brief = discovery.refinement_brief(here, "nobody" if loop or args.yes else "live")
        step = f"show the user how {discovery.PROPOSAL} differs; if they agree, run `isdlc discover --accept`"
        if loop:
            loop.errand("discover", brief, [f"/{discovery.PROPOSAL}"])
            args.activity.log([("", discovery.proposed_change(here))])
            brief = None
            if may_prompt(args):
                from isdlc.cli.prompts import confirm

                args.accept = confirm("Take this as the constitution?")
    if args.accept:
        discovery.accept_proposal(here)
        lines.append(("good", "The proposal is now the constitution."))
        step = "add an item"
    lines += [*([("", f"\n{brief}\n")] if brief else []), ("strong", f"Next: {step}")]
    return Reply(found.facts | {"written": found.written, "notes": found.notes, "brief": brief}, lambda: lines)
