"""Choosing the agent for a command, and showing the headless loop at work."""

from argparse import ArgumentTypeError, Namespace

from msgspec.structs import replace

from isdlc.agents.loop import Attempt, Job, Loop
from isdlc.cli.answers import blocker_lines
from isdlc.cli.command import argument, flag
from isdlc.cli.reply import notes
from isdlc.cli.terminal import at_terminal
from isdlc.phases.answer import Answer
from isdlc.project.config import load_config
from isdlc.project.layout import Project


def _dollars(text: str) -> float:
    if not 0 < float(text) < 1e6:
        raise ArgumentTypeError("give an amount above 0")
    return float(text)


AGENT_OPTIONS = (
    argument("--agent", help="claude, codex, acp:COMMAND, command:COMMAND, or none to print the brief"),
    flag("--yes", "unattended: take the defaults, and ask nothing", "-y"),
    argument("--max-cost", type=_dollars, metavar="USD", help="the most that this run may spend"),
)
ITEM_OPTIONS = (
    flag("--add", "add the item first if it is not in the backlog"),
    flag("--from-start", "begin again from phase 00, keeping the artifacts"),
    flag("--accept", "accept a stale analysis as still right"),
)


def loop_for(project: Project, args: Namespace) -> Loop | None:
    if args.agent == "none" or not (args.agent or at_terminal()):
        return None
    settings = load_config(project)
    name = args.agent or settings.agent.default
    if args.max_cost:
        settings = replace(settings, limits=replace(settings.limits, cost=args.max_cost))
    return None if name == "none" else Loop(project, name, settings)


def drive(loop: Loop, job: Job, first: Answer, args: Namespace) -> Answer:
    def show(attempt: Attempt) -> None:
        cost = "" if attempt.cost is None else f", ${attempt.cost:.2f}"
        line = f"{attempt.stage:<19} {'passed' if attempt.passed else 'refused':<9}{attempt.seconds:.1f}s{cost}"
        args.activity.log([("good" if attempt.passed else "bad", line), *blocker_lines(attempt.answer)])

    if first.state in ("working", "blocked"):
        args.activity.log([("strong", first.summary), *notes(first.notes)])
    return loop.run(job, first, show)


def with_cost(loop: Loop, answer: Answer) -> Answer:
    return replace(answer, notes=[*answer.notes, f"This run cost ${loop.spent:.2f}."]) if loop.spent else answer
