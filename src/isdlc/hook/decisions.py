"""A person's approval or waiver, by the two signals that the model cannot produce."""

from isdlc.hook import menus
from isdlc.hook.conversation import Event
from isdlc.hook.outputs import Output, answer_directly, context
from isdlc.hook.requests import delegate
from isdlc.project.errors import Refusal
from isdlc.workflow import decisions
from isdlc.workflow.menu import questions


def by_own_skill(event: Event, verb: str, reason: str) -> Output:
    """The host expands a user-only skill for nobody but the person."""
    return _decide(event, verb, reason, "a user-only skill")


def by_answer(event: Event) -> Output | None:
    """The model words the question, so an answer counts only if the words are ours."""
    menus.person_spoke(event)
    answers = event.data.get("tool_response", {}).get("answers", {})
    for verb, question in questions(event.project).items():
        if answers.get(question) == verb.capitalize():
            return _decide(event, verb, f'Chose "{verb.capitalize()}" when asked: {question}', "an answer")
    return None


def _decide(event: Event, verb: str, reason: str, how: str) -> Output:
    try:
        answer = (decisions.approve if verb == "approve" else decisions.waive)(event.project, reason, how)
    except Refusal as refusal:
        text = refusal.in_full
    else:
        if answer.state in ("working", "blocked"):
            return context(event.name, delegate(event, "next", answer.summary, []))
        text = f"{answer.summary} Next: {answer.next}"
    return answer_directly(text) if event.name == "UserPromptExpansion" else context(event.name, text)
