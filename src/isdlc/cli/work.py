"""The commands that start a workflow."""

from argparse import Namespace
from typing import Any

from isdlc.agents.loop import Job
from isdlc.cli.answers import reply_with
from isdlc.cli.command import FINE, REFUSED, Line, Reply, argument, command, flag, is_person, item_names, may_prompt
from isdlc.cli.driving import AGENT_OPTIONS, ITEM_OPTIONS, drive, loop_for, with_cost
from isdlc.cli.steps import supervise
from isdlc.project.layout import Project

_ITEM = argument("item", nargs="?", metavar="ITEM", help="an item, or words for a new one", completer=item_names)
_OPTIONS = (
    *AGENT_OPTIONS,
    *ITEM_OPTIONS,
    flag("--light", "leave out architecture, design and debate", "-light"),
    flag("--supervised", "wait for a person after each phase"),
    flag("--debate", "have a critic and a refiner go over each document"),
    flag("--no-debate", "do not, whatever the config says"),
    flag("--no-fan-out", "give even a large diff to one reviewer"),
    flag("--current-branch", "build here, and make no branch"),
)


@command(
    "Build an item, or resume its build",
    _ITEM,
    argument("--workflow", metavar="NAME", help="by default feature"),
    *_OPTIONS,
)
def build(project: Project, args: Namespace) -> Reply:
    return run_workflow(project, args, args.workflow, args.item)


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

    return run_workflow(project, args, "upgrade", upgrade_item(project, args.target))


@command(
    "Run the tests and report, or generate tests for uncovered code",
    argument("action", choices=["run", "generate"]),
    argument("path", nargs="?", default="", help="to generate tests for; by default the least covered files"),
    *_OPTIONS,
)
def test(project: Project, args: Namespace) -> Reply:
    from isdlc.workflow.errands import run_tests, tests_item

    if args.action == "generate":
        return run_workflow(project, args, "test-generate", tests_item(project, args.path))
    result = run_tests(project)
    lines: list[Line] = [
        *(("bad", f"{name}: {why}") for name, why in list(result.failures.items())[:30]),
        ("good" if result.passed else "bad", ", ".join(f"{count} {kind}" for kind, count in result.counts.items())),
        ("", "Coverage: " + ("not measured" if result.coverage is None else f"{result.coverage:.1f}% of lines")),
        ("strong", "Next: " + ("carry on" if result.passed else "run `isdlc fix TEXT` for a failure")),
    ]
    return Reply(result._asdict(), lambda: lines, FINE if result.passed else REFUSED)


def run_workflow(project: Project, args: Namespace, workflow: str | None, query: str) -> Reply:
    from isdlc.workflow.advance import advance
    from isdlc.workflow.answers import status
    from isdlc.workflow.begin import Options
    from isdlc.workflow.start import start

    loop = loop_for(project, args)
    shared: dict[str, Any] = {name: getattr(args, name) for name in Options._fields if name in args}
    context: dict[str, Any] = {
        "unattended": bool(loop) or args.unattended,
        "may_ask": may_prompt(args) or args.can_relay,
        "by_person": is_person(),
    }
    answer = start(project, query, Options(**(shared | context))._replace(workflow=workflow))
    job = Job("build", lambda: status(project, brief=True), lambda: advance(project))
    while True:
        answer = drive(loop, job, answer, args) if loop else answer
        if (decided := supervise(project, args, answer)) is answer:
            return reply_with(with_cost(loop, answer) if loop else answer, gate_ran=bool(loop))
        answer = decided
