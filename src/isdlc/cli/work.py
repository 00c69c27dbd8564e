"""`analyze` and `build`."""

from argparse import ArgumentTypeError, Namespace

from msgspec.structs import replace

from isdlc.agents.drivers import driver_for
from isdlc.agents.loop import Attempt, Job, Loop
from isdlc.cli.answers import blocker_lines, reply_with
from isdlc.cli.command import ITEM, Reply, argument, at_terminal, command, flag, item_names, may_prompt, notes
from isdlc.phases.answer import Answer
from isdlc.project.config import load_config
from isdlc.project.layout import Project


def _dollars(text: str) -> float:
    if not 0 < float(text) < 1e6:
        raise ArgumentTypeError("give an amount above 0")
    return float(text)


AGENT = argument("--agent", help="claude, command:COMMAND, or none to print the brief")
_SHARED = (
    AGENT,
    flag("--yes", "unattended: take the defaults, and ask nothing", "-y"),
    flag("--add", "add the item first if it is not in the backlog"),
    flag("--from-start", "analyze again from phase 00"),
    flag("--accept", "accept a stale analysis as still right"),
    argument("--max-cost", type=_dollars, metavar="USD", help="the most that this run may spend"),
)


@command(
    "Start or resume an item's analysis",
    ITEM,
    *_SHARED,
    argument(
        "--continue", dest="choice", action="store_const", const="continue", help="run this phase's gate and move on"
    ),
)
def analyze(project: Project, args: Namespace) -> Reply:
    from isdlc.analysis.session import Analysis

    loop = _loop(project, args)
    analysis = Analysis(
        project,
        args.item,
        add=args.add,
        yes=args.yes,
        unattended=bool(loop) or args.unattended,
        from_start=args.from_start,
        accept=args.accept,
    )
    answer = analysis.carry_on() if args.choice else analysis.current()
    if loop:
        answer = drive(
            loop,
            Job(f"analysis of {analysis.slug}", analysis.current, analysis.advance),
            answer,
            args,
            pause=may_prompt(args),
        )
    return reply_with(answer)


@command(
    "Build an item, or resume its build",
    argument("item", nargs="?", metavar="ITEM", help="or a description", completer=item_names),
    *_SHARED,
    flag("--light", "leave out phases 03 and 04", "-light"),
)
def build(project: Project, args: Namespace) -> Reply:
    from isdlc.workflow.advance import advance
    from isdlc.workflow.answers import status
    from isdlc.workflow.start import Options, start

    loop = _loop(project, args)
    answer = start(
        project,
        args.item,
        Options(args.light, args.from_start, args.accept, args.add, args.yes, bool(loop) or args.unattended),
    )
    if loop:
        job = Job("build", lambda: status(project, brief=True), lambda: advance(project))
        answer = drive(loop, job, answer, args, pause=False)
    return reply_with(answer, gate_ran=bool(loop))


feature = build._replace(summary="Another name for build")


def _loop(project: Project, args: Namespace) -> Loop | None:
    if args.agent == "none" or not (args.agent or at_terminal()):
        return None
    settings = load_config(project)
    name = args.agent or settings.agent.default
    if args.max_cost:
        settings = replace(settings, limits=replace(settings.limits, cost=args.max_cost))
    return None if name == "none" else Loop(project, driver_for(name), settings)


def drive(loop: Loop, job: Job, first: Answer, args: Namespace, pause: bool) -> Answer:
    def go_on(attempt: Attempt) -> bool:
        answer = attempt.answer
        order = list(answer.phases)
        passed = answer.state == "done" or order.index(str(answer.phase)) > order.index(attempt.phase)
        cost = "" if attempt.cost is None else f", ${attempt.cost:.2f}"
        line = f"{attempt.phase:<20}{'passed' if passed else 'refused':<9}{attempt.seconds:.1f}s{cost}"
        args.activity.log([("good" if passed else "bad", line), *blocker_lines(answer)])
        if pause and answer.state == "working":
            from isdlc.cli.prompts import confirm

            return confirm(f"Go on to {answer.phase}?")
        return True

    if first.state in ("working", "blocked"):
        args.activity.log([("strong", first.summary), *notes(first.notes)])
    answer = loop.run(job, first, go_on)
    return replace(answer, notes=[*answer.notes, f"This run cost ${loop.spent:.2f}."]) if loop.spent else answer
