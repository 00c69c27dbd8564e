"""The commands that move a running build."""

from argparse import Namespace

from isdlc.cli.answers import reply_with
from isdlc.cli.command import argument, command, positive
from isdlc.cli.person import is_person, require_person
from isdlc.cli.reply import FINE, Reply, notes
from isdlc.cli.terminal import may_prompt
from isdlc.phases.answer import Answer
from isdlc.project.layout import Project
from isdlc.workflow import answers


@command("Say where things stand")
def status(project: Project, _: Namespace) -> Reply:
    return reply_with(answers.overview(project), progress=True)._replace(exit_code=FINE)


@command("Print the current brief", argument("--part", type=positive, default=0, help="of a review in parts"))
def next_brief(project: Project, args: Namespace) -> Reply:
    return reply_with(answers.status(project, brief=True, part=args.part), gate_ran=False)


@command(
    "Do the present phase again, keeping its files", argument("guidance", nargs="*", help="what to do differently")
)
def redo(project: Project, args: Namespace) -> Reply:
    from isdlc.workflow.rollback import rollback

    return reply_with(rollback(project, None, " ".join(args.guidance), is_person()), gate_ran=False)


@command(
    "Go back to an earlier phase, keeping every file",
    argument("phase", help="its id or number"),
    argument("guidance", nargs="*", help="what to do differently"),
)
def rollback(project: Project, args: Namespace) -> Reply:
    from isdlc.workflow.rollback import rollback

    return reply_with(rollback(project, args.phase, " ".join(args.guidance), is_person()), gate_ran=False)


@command("Stop the build and keep its work")
def cancel(project: Project, _: Namespace) -> Reply:
    from isdlc.workflow.cancel import cancel

    return reply_with(cancel(project))


@command("Let a waiting build go on (a person, at a terminal)", argument("--reason", default="", help="why"))
def approve(project: Project, args: Namespace) -> Reply:
    from isdlc.workflow.decisions import approve

    require_person("approve")
    return reply_with(approve(project, args.reason, "a terminal"), gate_ran=False)


@command(
    "Lift a blocker, on the record (a person, at a terminal)",
    argument("only", nargs="?", default="", metavar="WHAT", help="a test, criterion or code; by default all"),
    argument("--reason", required=True, help="why; it heads the report"),
)
def waive(project: Project, args: Namespace) -> Reply:
    from isdlc.workflow.decisions import waive

    require_person("waive")
    return reply_with(waive(project, args.reason, "a terminal", args.only), gate_ran=False)


def supervise(project: Project, args: Namespace, answer: Answer) -> Answer:
    """Put a phase that awaits approval before the person, if there is one. Otherwise the same answer."""
    if not (answer.awaiting and may_prompt(args) and is_person()):
        return answer
    from isdlc.cli import prompts
    from isdlc.workflow.decisions import approve
    from isdlc.workflow.rollback import rollback

    args.activity.log([("strong", answer.summary), *notes(answer.notes)])
    match prompts.select(f"{answer.awaiting}:", ["Continue", "Redo with guidance"], "Review: stop here while I look"):
        case 0:
            return approve(project, "", "a terminal")
        case 1:
            return rollback(project, None, prompts.text("Guidance:"), by_person=True)
    return answer
