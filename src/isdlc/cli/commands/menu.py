"""`isdlc` alone."""

from argparse import Namespace

from isdlc.cli.command import command
from isdlc.cli.reply import Line, Reply, next_step
from isdlc.cli.terminal import may_prompt
from isdlc.project.layout import Project
from isdlc.workflow.menu import menu


@command("Show what can be done now")
def show_menu(project: Project, args: Namespace) -> Reply:
    heading, options = menu(project)
    lines: list[Line] = [("strong", heading)]
    for number, option in enumerate(options, 1):
        lines.append(("", f"[{number}] {option.label:<16}isdlc {option.command} {option.needs}".rstrip()))
    lines.append(next_step("choose one"))
    reply = Reply({"heading": heading, "options": [option._asdict() for option in options]}, lambda: lines)
    if not may_prompt(args):
        return reply
    from isdlc.cli import prompts

    index = prompts.select(heading, [option.label for option in options], "Leave")
    if index is None:
        return reply
    chosen = options[index]
    text = ["--", prompts.text(f"{chosen.needs.capitalize()}:")] if chosen.needs else []
    return reply._replace(then=[*chosen.command.split(), *text])
