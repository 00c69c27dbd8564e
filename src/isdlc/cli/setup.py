"""Setting up, checking the set-up, and the demo."""

from argparse import Namespace
from pathlib import Path

from isdlc.cli.command import FINE, REFUSED, Line, Reply, argument, command, flag, notes
from isdlc.hosts.others import HOSTS
from isdlc.project.layout import Project


@command(
    "Set this project up: settings, a constitution, and the files for your coding agent",
    argument(
        "--host",
        action="append",
        default=[],
        choices=["claude", *HOSTS, "none"],
        help="the coding agent to install for; repeat for several; by default claude",
    ),
    flag("--ci", "also write the GitHub Actions workflows"),
)
def init(project: Project, args: Namespace) -> Reply:
    from isdlc.hosts.init import init

    setup = init(project, args.host, args.ci)
    lines: list[Line] = [
        *(("good", f"Wrote {name}") for name in setup.written),
        *(("quiet", f"Kept  {name}") for name in setup.kept),
        ("", f"Tests: {setup.test_command or 'no command'}"),
        *notes(setup.notes),
        ("strong", 'Next: run `isdlc add "Your idea"`, then `isdlc build` it'),
    ]
    return Reply(setup._asdict(), lambda: lines)


update = init._replace(summary="Refresh what init installed, keeping your edits")


@command("Remove what init installed for coding agents; your backlog and documents stay")
def uninstall(project: Project, _: Namespace) -> Reply:
    from isdlc.hosts.init import uninstall

    removed, remarks = uninstall(project)
    lines = [*(("", f"Removed ours from {name}") for name in removed), *notes(remarks)]
    step = ("strong", "Next: delete .isdlc/ too, if you will not build here again")
    return Reply({"removed": removed, "notes": remarks}, lambda: [*lines, step])


@command("Write the skill, agents and hooks as a Claude Code plugin", argument("folder", type=Path, metavar="DIR"))
def plugin(project: Project, args: Namespace) -> Reply:
    from isdlc.hosts.claude import write_plugin

    written = write_plugin(project, args.folder)
    lines = [
        ("good", f"Wrote the plugin to {args.folder}"),
        ("strong", f"Next: run `claude --plugin-dir {args.folder}`"),
    ]
    return Reply({"written": written}, lambda: lines)


@command("Find what is broken or disagrees", flag("--fix", "mend what has only one right answer"))
def doctor(project: Project, args: Namespace) -> Reply:
    from isdlc.hosts.health import doctor

    mended, problems = doctor(project, args.fix)
    step = "run `isdlc doctor --fix`" if any(p.mend for p in problems) else "mend those" if problems else "carry on"
    lines: list[Line] = [
        *(("good", f"Mended: {problem.message}") for problem in mended),
        *([("bad", f"{problem.message} {problem.fix}") for problem in problems] or [("good", "All is well.")]),
        ("strong", f"Next: {step}"),
    ]
    document = {
        "fixed": [problem.message for problem in mended],
        "problems": [{"message": p.message, "fix": p.fix, "fixable": bool(p.mend)} for p in problems],
    }
    return Reply(document, lambda: lines, REFUSED if problems else FINE)


@command("Print the script that completes commands and items", argument("shell", choices=["bash", "zsh", "fish"]))
def completion(_: Project, args: Namespace) -> Reply:
    from argcomplete.shell_integration import shellcode

    script = shellcode(["isdlc"], shell=args.shell)
    return Reply({"script": script}, lambda: [("script", script)])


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
