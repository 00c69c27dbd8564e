"""What is refused before it happens: advancing past an unmet gate, a later phase's agent, a person's decision."""

import re
import shlex
from contextlib import suppress

from isdlc.cli.parser import parse
from isdlc.hook import menus
from isdlc.hook.conversation import Event
from isdlc.hook.outputs import Output, decide
from isdlc.hook.shell import isdlc_commands
from isdlc.hook.words import DELEGATED, to_argv, verb_of
from isdlc.project.errors import Refusal

PERSONS_VERBS = ("approve", "waive", "merge", "pr")
_PERSONS_COMMAND = rf"\bisdlc[\s:-]+(?:isdlc[\s-]+)?(?:--?\S+\s+)*(?:{'|'.join(PERSONS_VERBS)})\b"


def before_skill(event: Event, skill: str, text: str) -> Output | None:
    verb = skill.removeprefix("isdlc-") if skill != "isdlc" else verb_of(text)
    if verb in PERSONS_VERBS:
        return decide("deny", only_a_person(event, verb))
    if verb == "advance" and (reason := _gate_unmet(event)):
        return decide("deny", reason)
    with suppress(Refusal, SystemExit):  # a usage error is for the command itself to explain
        return menus.halt(event, parse(to_argv(text)))
    return None


def before_shell(event: Event) -> Output | None:
    """`isdlc advance` needs no guard here, since it is the gate."""
    for argv in isdlc_commands(str(event.given.get("command", ""))):
        verb = verb_of(shlex.join(argv))
        if verb in PERSONS_VERBS or "--merge" in argv:
            return decide("deny", only_a_person(event, verb if verb in PERSONS_VERBS else "merge"))
        if "-h" in argv or "--help" in argv:
            continue
        with suppress(Refusal):
            if output := menus.halt(event, parse(argv)):
                return output
        if verb in DELEGATED and verb != "next":
            with event.remembering() as memory:
                memory.driving = True
    return None


def before_agent(event: Event) -> Output | None:
    """Goes by which agent it is, never by what its prompt says."""
    agent = str(event.given.get("subagent_type", "")).removeprefix("isdlc:")
    if not agent.startswith("sdlc-"):
        return None
    from isdlc.workflow.delegation import record_launch
    from isdlc.workflow.policy import ORCHESTRATOR, REVIEWER
    from isdlc.workflow.state import load_state

    build = load_state(event.project).active_workflow
    if agent not in (ORCHESTRATOR, REVIEWER):
        return None
    if not build:
        return decide("deny", "No build is running. Invoke the isdlc skill with `build ITEM` first.")
    if build.waiting:
        return decide("deny", f"{build.waiting} {only_a_person(event, 'approve')}")
    if agent == REVIEWER and "review" not in build.phase.checks and build.step not in ("critic", "refiner"):
        return decide("deny", f"The gate of {build.phase.id} has not passed, so there is nothing to review yet.")
    record_launch(event.project, agent)
    with event.remembering() as memory:
        memory.driving = True
    return None


def before_scheduling(event: Event) -> Output | None:
    """A scheduled prompt arrives looking like the person's own."""
    if re.search(_PERSONS_COMMAND, str(event.given.get("prompt", ""))):
        return decide("deny", "Only a person can approve, waive or merge, and not by a schedule.")
    return decide("deny", menus.HALT) if event.attended and event.recall().menu else None


def only_a_person(event: Event, verb: str) -> str:
    from isdlc.workflow.menu import questions

    if verb in ("merge", "pr"):
        return f"Only a person can do that. They run the isdlc command `{verb}` at a terminal."
    question = questions(event.project).get(verb)
    ask = (
        f' Or ask with AskUserQuestion, in exactly these words: "{question}", offering "{verb.capitalize()}" and "No".'
    )
    return f"Only a person can {verb}. They can type /{event.agent_prefix}isdlc-{verb} REASON.{ask if question else ''}"


def _gate_unmet(event: Event) -> str:
    from isdlc.gates.blocker import describe_blockers
    from isdlc.workflow.advance import advance, gate_check
    from isdlc.workflow.state import NO_BUILD

    try:
        answer = gate_check(event.project)
        if answer.state == "working":
            return ""
        answer = advance(event.project)  # refuses from the same results, and counts towards the breaker
    except Refusal as refusal:
        return "" if refusal.code == NO_BUILD else refusal.in_full
    return f"{answer.summary}\n{describe_blockers(answer.blockers)}\nNext: {answer.next}"
