"""Setting up, and checking the set-up."""

from argparse import Namespace
from pathlib import Path

from isdlc.cli.command import argument, command, flag
from isdlc.cli.reply import FINE, REFUSED, Line, Reply, next_step, notes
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
        next_step('commit these files, which no build does; run `isdlc add "Your idea"`, then `isdlc build` it'),
    ]
    return Reply(setup._asdict(), lambda: lines)


update = init._replace(summary="Refresh what init installed, keeping your edits")


@command("Remove what init installed for coding agents; your backlog and documents stay")
def uninstall(project: Project, _: Namespace) -> Reply:
    from isdlc.hosts.init import uninstall

    removed, remarks = uninstall(project)
    lines = [*(("", f"Removed ours from {name}") for name in removed), *notes(remarks)]
    step = next_step("delete .isdlc/ too, if you will not build here again")
    return Reply({"removed": removed, "notes": remarks}, lambda: [*lines, step])


@command("Write the skill, agents and hooks as a Claude Code plugin", argument("folder", type=Path, metavar="DIR"))
def plugin(project: Project, args: Namespace) -> Reply:
    from isdlc.hosts.claude import write_plugin

    written = write_plugin(project, args.folder)
    lines = [
        ("good", f"Wrote the plugin to {args.folder}"),
        next_step(f"run `claude --plugin-dir {args.folder}`"),
    ]
    return Reply({"written": written}, lambda: lines)


@command("Find what is broken or disagrees", flag("--fix", "mend what has only one right answer"))
def doctor(project: Project, args: Namespace) -> Reply:
    from isdlc.hosts.health import doctor

    mended, problems = doctor(project, args.fix)
    step = "mend those" if problems else "carry on; the tests were not tried, and `isdlc test run` does that"
    if any(problem.mend for problem in problems):
        step = "run `isdlc doctor --fix`"
    lines: list[Line] = [
        *(("good", f"Mended: {problem.message}") for problem in mended),
        *([("bad", f"{problem.message} {problem.fix}") for problem in problems] or [("good", "All is well.")]),
        next_step(step),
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
