"""`analyze`: a brief, a headless agent with a person at the menu, or an interview."""

from argparse import Namespace

from msgspec.structs import replace

from isdlc.agents.loop import Job, Loop
from isdlc.analysis.session import Analysis, Opening
from isdlc.cli.answers import blocker_lines, reply_with
from isdlc.cli.command import ITEM, argument, command, flag
from isdlc.cli.driving import AGENT_OPTIONS, ITEM_OPTIONS, drive, loop_for, with_cost
from isdlc.cli.reply import Reply, notes
from isdlc.cli.terminal import may_prompt
from isdlc.phases.answer import Answer
from isdlc.phases.briefs import Audience
from isdlc.phases.steps import DEPTHS
from isdlc.project.errors import USAGE_ERROR, Refusal
from isdlc.project.layout import Project
from isdlc.project.locks import locked

_CHOICES = {
    "continue": "finish this step; after a phase's last, run its gate",
    "skip": "skip the rest of this phase's steps, and run its gate",
    "elaborate": "have all three voices discuss this step",
}
_LATER = "run the same command to go on"


@command(
    "Start or resume an item's analysis",
    ITEM,
    *AGENT_OPTIONS,
    *ITEM_OPTIONS,
    *(
        argument(f"--{name}", dest="choice", action="store_const", const=name, help=text)
        for name, text in _CHOICES.items()
    ),
    argument("--feedback", metavar="TEXT", help="have the present step's draft changed"),
    argument("--depth", choices=DEPTHS, help="from this phase on, in place of what the scope gives"),
    flag("--amend", "reopen the requirements alone, to change them in place"),
    flag("--interview", "answer the questions yourself, at a terminal; the default with no agent"),
)
def analyze(project: Project, args: Namespace) -> Reply:
    attended = may_prompt(args)
    if args.interview and not attended:
        raise Refusal(USAGE_ERROR, "An interview needs a terminal.", "Run it at one, without --yes or --json.")
    loop = None if args.interview else loop_for(project, args)
    by_interview = args.interview or (attended and not (loop or args.agent or args.choice))
    audience: Audience = (
        "relayed" if loop and attended else "nobody" if loop or by_interview or args.unattended else "live"
    )
    opening = Opening(audience, args.add, args.yes, args.from_start, args.accept, args.amend, args.depth)
    analysis = Analysis(project, args.item, opening)
    answer = analysis.choose(args.choice, args.feedback)
    if by_interview:
        return reply_with(_interview(analysis, answer, args))
    if loop:
        job = Job(f"analysis of {analysis.slug}", analysis.current, analysis.advance)
        with locked(project, job.lock, wait=0):
            answer = _converse(loop, analysis, answer, args) if attended else drive(loop, job, answer, args)
        answer = with_cost(loop, answer)
    return reply_with(answer)


def _converse(loop: Loop, analysis: Analysis, answer: Answer, args: Namespace) -> Answer:
    from isdlc.cli import prompts

    while answer.state != "done":
        args.activity.log(
            [("strong", f"{answer.summary} Now {answer.phase}."), *notes(answer.notes), *blocker_lines(answer)]
        )
        ending = loop.turn(answer if answer.brief else analysis.current(), answer.blockers, 1)
        args.activity.log(
            [("", f"\n{ending.said}\n"), ("quiet", f"The draft is in {loop.project.item_dir(analysis.slug)}")]
        )
        while True:
            reply = prompts.text("[E]laborate, [C]ontinue, [S]kip the phase's rest, [Q]uit, or your feedback:")
            if reply.lower() in ("q", "quit"):
                return replace(answer, brief=None, next=_LATER)
            choice = next(
                (name for name in _CHOICES if reply.lower() in (name, name[0])), None if reply else "continue"
            )
            try:
                answer = analysis.choose(choice, None if choice else reply)
                break
            except Refusal as refusal:
                args.activity.log([("warn", refusal.in_full)])
    return answer


def _interview(analysis: Analysis, answer: Answer, args: Namespace) -> Answer:
    from isdlc.analysis.interview import interview
    from isdlc.cli import prompts

    while answer.state != "done":
        args.activity.log([("strong", answer.summary), *notes(answer.notes), *blocker_lines(answer)])
        if not prompts.confirm(f"{'Try' if answer.blockers else 'Go on to'} {answer.phase}?"):
            return replace(answer, brief=None, notes=[], next=_LATER)
        interview(analysis, prompts.text)
        answer = analysis.advance()
    return answer
