"""The menu halt: in an attended conversation, only the person answers our menus."""

from argparse import Namespace
from contextlib import suppress

from isdlc.hook.conversation import Event
from isdlc.hook.outputs import Output, decide
from isdlc.project.errors import Refusal

_ONLY_LOOKS = ("list", "show", "status", "gate-check", "scan", "report")
HALT = "A menu is before the user, and only they can answer it. Show it, or ask with AskUserQuestion, and wait."


def person_spoke(event: Event) -> None:
    memory = event.recall()
    if memory.menu or memory.analyzing:
        with event.remembering() as memory:
            memory.menu = False
            memory.answered_at = _place(event, memory.analyzing)


def halt(event: Event, args: Namespace) -> Output | None:
    """For a command that the model wants to run."""
    if not event.attended or not args.verb or args.verb in _ONLY_LOOKS:
        return None
    memory = event.recall()
    if memory.menu:
        return decide("deny", HALT)
    if args.verb != "analyze":
        return None
    place = _place(event, args.item)
    slug = place.partition("@")[0]
    if memory.unattended and slug == memory.analyzing:
        return None
    if args.yes:
        return decide("ask", "Analyze this item without asking you anything?")
    if slug != memory.analyzing:
        with event.remembering() as memory:
            memory.analyzing, memory.unattended = slug, False
    return decide("deny", HALT) if args.choice and memory.answered_at != place else None


def _place(event: Event, query: str) -> str:
    """Which item, and how far its analysis has come."""
    from isdlc.backlog.catalog import Catalog
    from isdlc.backlog.resolve import find

    with suppress(Refusal):
        if query and (item := find(Catalog(event.project), query, only_looking=True)):
            return f"{item.slug}@{len(item.meta.phases)}.{len(item.meta.strings('steps_completed'))}"
    return ""
