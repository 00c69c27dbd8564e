"""`demo`."""

from argparse import Namespace
from pathlib import Path

from isdlc.cli.command import argument, command
from isdlc.cli.reply import FINE, Reply
from isdlc.project.layout import Project


@command(
    "Take a feature through all three verbs in a small new repository",
    argument("folder", nargs="?", type=Path, metavar="DIR", help="where to make it; by default a temporary folder"),
    argument("--agent", help="who does the work; by default a recorded worker that needs no key or network"),
)
def demo(project: Project, args: Namespace) -> Reply:
    from isdlc.cli.parser import load, parse
    from isdlc.demo.script import RECORDED_NOTICE, create_repository, recorded_agent, steps

    root = create_repository(args.folder)
    project = project._replace(root=root)
    args.activity.log([("", f"The demo's repository is {root}"), ("warn", "" if args.agent else RECORDED_NOTICE)])
    for argv in steps():
        agent = ["--agent", args.agent or recorded_agent()] if argv[0] in ("analyze", "build") else []
        shown = " ".join(f'"{word}"' if " " in word else word for word in argv)
        args.activity.log([("strong", f"\n$ isdlc {shown}")])
        step = parse([*argv, *agent])
        step.activity = args.activity
        reply = load(argv[0]).run(project, step)
        if argv[0] == "build" or reply.exit_code != FINE or (agent and args.agent == "none"):
            break
        args.activity.log(reply.lines()[:-1])
    document = reply.document | {"folder": str(root)} if isinstance(reply.document, dict) else None
    lines = reply.lines()
    return Reply(
        document,
        lambda: [*lines[:-1], ("strong", lines[-1][1].replace("Next:", f"Next: in {root},"))],
        reply.exit_code,
    )
