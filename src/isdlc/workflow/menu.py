"""What can be done from where the project stands."""

from typing import NamedTuple

from isdlc.project.constitution import load_articles
from isdlc.project.layout import CONSTITUTION, Project
from isdlc.workflow.state import load_state


class Option(NamedTuple):
    label: str
    command: str
    needs: str = ""  # the text that it takes


class Menu(NamedTuple):
    heading: str
    options: list[Option]


def menu(project: Project) -> Menu:
    if build := load_state(project).active_workflow:
        return Menu(
            build.headline,
            [
                Option("Continue", f"build {build.item}"),
                Option("Gate check", "gate-check"),
                Option("Status", "status"),
                Option("Cancel", "cancel"),
            ],
        )
    if not load_articles(project):
        return Menu(
            f"This project is not set up: it has no real {CONSTITUTION}.",
            [Option("Set it up", "init"), Option("Add to backlog", "add", "TEXT")],
        )
    return Menu(
        "Ready.",
        [
            Option("Add to backlog", "add", "TEXT"),
            Option("Analyze", "analyze", "ITEM"),
            Option("Build", "build", "ITEM"),
            Option("Fix", "fix", "TEXT"),
            Option("Run tests", "test run"),
            Option("Generate tests", "test generate"),
            Option("View status", "status"),
            Option("Upgrade", "upgrade", "TARGET"),
        ],
    )


def questions(project: Project) -> dict[str, str]:
    """By verb, the exact words in which a person may be asked for a decision that is open now."""
    build = load_state(project).active_workflow
    if not build:
        return {}
    waivable = ", ".join(f"{b.code} for {b.waivable}" for b in build.blockers if b.waivable)
    wordings = {
        "approve": build.waiting and f"{build.waiting} Let {build.id} go on?",
        "waive": waivable and f"Waive {waivable} in {build.id}?",
    }
    return {verb: words for verb, words in wordings.items() if words}
