"""`discover`."""

from argparse import Namespace

from isdlc.cli.command import command, flag
from isdlc.cli.driving import AGENT_OPTIONS, loop_for
from isdlc.cli.reply import Line, Reply, next_step, notes
from isdlc.cli.terminal import may_prompt
from isdlc.project.layout import Project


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
    lines += [*([("", f"\n{brief}\n")] if brief else []), next_step(step)]
    return Reply(found.facts | {"written": found.written, "notes": found.notes, "brief": brief}, lambda: lines)
