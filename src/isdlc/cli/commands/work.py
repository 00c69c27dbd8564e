"""The commands that start a workflow."""

from argparse import Namespace
from typing import Any

from msgspec.structs import replace

from isdlc.agents.loop import Job
from isdlc.cli.answers import reply_with
from isdlc.cli.command import argument, command, flag, item_names, positive
from isdlc.cli.commands.steps import supervise
from isdlc.cli.driving import AGENT_OPTIONS, ITEM_OPTIONS, drive, loop_for, with_cost
from isdlc.cli.person import is_person
from isdlc.cli.reply import FINE, REFUSED, Line, Reply, next_step, notes
from isdlc.cli.terminal import may_prompt
from isdlc.project.errors import USAGE_ERROR, Refusal
from isdlc.project.layout import Project
from isdlc.workflow.options import Options

_ITEM = argument(
    "item", nargs="?", metavar="ITEM", help="an item; with --add or --yes, words for a new one", completer=item_names
)
_OPTIONS = (
    *AGENT_OPTIONS,
    *ITEM_OPTIONS,
    flag("--light", "leave out architecture, design and debate", "-light"),
    flag("--supervised", "wait for a person after each phase"),
    flag("--debate", "have a critic and a refiner go over each document"),
    flag("--no-debate", "do not, whatever the config says"),
    flag("--no-fan-out", "give even a large diff to one reviewer"),
    flag("--worktree", "build in a worktree of its own"),
    flag("--current-branch", "build here, and make no branch"),
)


@command(
    "Build an item, or resume its build",
    _ITEM,
    argument("--workflow", metavar="NAME", help="by default feature"),
    flag("--ready", "build every item that is ready, each in a worktree"),
    argument("--jobs", type=positive, default=1, metavar="N", help="with --ready, how many at once"),
    flag("--merge", "with --ready, merge each as it finishes"),
    *_OPTIONS,
)
def build(project: Project, args: Namespace) -> Reply:
    if not args.ready:
        return run_workflow(project, args, args.workflow, args.item)
    from isdlc.cli.commands.delivery import build_ready
    from isdlc.delivery.fleet import Fleet

    if not (loop := loop_for(project, args)):
        raise Refusal(USAGE_ERROR, "--ready needs an agent to do the work.", "Give --agent.")
    return build_ready(Fleet(project, loop.agent, loop.settings, _options(args), args.jobs, args.merge), args)


feature = build._replace(summary="Another name for build")


@command("Reproduce a bug with a test, and fix it", _ITEM, *_OPTIONS)
def fix(project: Project, args: Namespace) -> Reply:
    return run_workflow(project, args, "fix", args.item)


@command(
    "Upgrade a dependency, to a plan that you approve",
    argument("target", help="such as requests or react@19"),
    *_OPTIONS,
)
def upgrade(project: Project, args: Namespace) -> Reply:
    from isdlc.workflow.errands import upgrade_item

    return run_workflow(project, args, "upgrade", upgrade_item(project, args.target, args.worktree))


@command(
    "Run the tests and report, or generate tests for uncovered code",
    argument("action", choices=["run", "generate"]),
    argument("path", nargs="?", default="", help="to generate tests for; by default the least covered files"),
    *_OPTIONS,
)
def test(project: Project, args: Namespace) -> Reply:
    from isdlc.workflow.errands import tests_item
    from isdlc.workflow.test_run import run_tests

    if args.action == "generate":
        return run_workflow(project, args, "test-generate", tests_item(project, args.path, args.worktree))
    result = run_tests(project)
    lines: list[Line] = [
        *(("bad", f"{name}: {why}") for name, why in result.failures.items()),
        ("good" if result.passed else "bad", ", ".join(f"{count} {kind}" for kind, count in result.counts.items())),
        *notes(result.notes),
        ("", "Coverage: " + ("not measured" if result.coverage is None else f"{result.coverage:.1f}% of lines")),
        next_step("carry on" if result.passed else "run `isdlc fix TEXT` for a failure"),
    ]
    return Reply(result._asdict(), lambda: lines, FINE if result.passed else REFUSED)


def _options(args: Namespace) -> Options:
    given: dict[str, Any] = {name: getattr(args, name) for name in Options._fields if name in args}
    return Options(**given)._replace(may_ask=may_prompt(args) or args.can_relay, by_person=is_person())


def run_workflow(project: Project, args: Namespace, workflow: str | None, query: str) -> Reply:
    from isdlc.workflow.advance import advance
    from isdlc.workflow.answers import status
    from isdlc.workflow.start import start

    loop = loop_for(project, args)
    options = _options(args)._replace(workflow=workflow, unattended=bool(loop) or args.unattended)
    if args.worktree:
        from isdlc.delivery.worktree import move_out

        project, query, options = move_out(project, query, options)
        loop = loop_for(project, args)
    answer = start(project, query, options)
    job = Job("build", lambda: status(project, brief=True), lambda: advance(project))
    while True:
        answer = drive(loop, job, answer, args) if loop else answer
        if (decided := supervise(project, args, answer)) is answer:
            if args.worktree:
                step = answer.next if answer.state == "done" else f"in {project.root}, {answer.next}"
                answer = replace(answer, worktree=str(project.root), next=step)
            return reply_with(with_cost(loop, answer) if loop else answer, gate_ran=bool(loop))
        answer = decided
