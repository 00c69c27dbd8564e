"""Carries out `/isdlc ...`, typed or invoked, with the terminal's own commands and words."""

import re

from isdlc.cli.embedded import execute
from isdlc.cli.parser import COMMANDS, wants_menu
from isdlc.hook import menus
from isdlc.hook.conversation import Event
from isdlc.hook.guards import PERSONS_VERBS, only_a_person
from isdlc.hook.outputs import Output, answer_directly, context
from isdlc.hook.words import DELEGATED, to_argv, verb_of
from isdlc.project.errors import Question
from isdlc.project.layout import Project

_TERMINAL_ONLY = ("demo", "completion", "board", "mcp")
_AT_THE_TABLE = "Hold this conversation with the user yourself, not in a subagent."


def carry_out(event: Event, text: str) -> Output:
    typed, verb = event.name == "UserPromptExpansion", verb_of(text)
    if typed:
        menus.person_spoke(event)

    def tell(answer: str) -> Output:
        if typed:  # the person's next command is a slash command too
            return answer_directly(re.sub(r"(?<![\w/-])isdlc (?=[a-z]+\b(?! command))", "/isdlc ", answer))
        return context(event.name, answer)

    if verb in PERSONS_VERBS:  # a prompt that the model scheduled looks just the same
        return tell(only_a_person(event, verb).partition(" Or ask")[0])
    if verb and (verb not in COMMANDS or verb in _TERMINAL_ONLY):
        verbs = ", ".join(name for name in COMMANDS if name not in _TERMINAL_ONLY)
        return context(event.name, f"Nothing was done. Invoke the skill with the verb that the user means: {verbs}.")
    result = execute(to_argv(text), unattended=verb in DELEGATED or not event.attended, can_relay=event.attended)
    args, project, document = result.args, result.project, result.document
    if isinstance(result.refusal, Question) or (args and wants_menu(args)):
        _put_menu(event, typed)
    if not (args and project):
        return tell(result.text)
    if project.top and args.project and verb in DELEGATED:  # the orchestrator's commands name none
        from isdlc.hosts.projects import select_project

        select_project(Project(project.top), project.name)
        event = event._replace(project=project)
    has_work = document.get("state") in ("working", "blocked") and not document.get("worktree")
    if verb in DELEGATED and has_work and not (typed and result.exit_code):
        return context(event.name, delegate(event, text, document["summary"], document["notes"]))
    if not document.get("brief"):
        return tell(result.text)
    if verb == "analyze":
        with event.remembering() as memory:
            memory.analyzing, memory.unattended = document["item"], args.yes
    return context(
        event.name, f"{_AT_THE_TABLE}\n\n{result.text}" if event.attended and verb not in DELEGATED else result.text
    )


def delegate(event: Event, text: str, summary: str, notes: list[str]) -> str:
    from isdlc.workflow.delegation import record_owed

    record_owed(event.project, text, event.session)
    with event.remembering() as memory:
        memory.driving = True
    return "\n".join([summary, *notes, mandatory(event)])


def mandatory(event: Event) -> str:
    from isdlc.workflow.policy import ORCHESTRATOR

    agent = event.agent_prefix + ORCHESTRATOR
    return f'MANDATORY: launch the {agent} agent now, with the prompt "Go on." Do not do its work yourself.'


def _put_menu(event: Event, typed: bool) -> None:
    """A typed command's menu goes straight to the person, and the model gets no turn."""
    if not typed:
        with event.remembering() as memory:
            memory.menu = True
