"""The `add` verb: a title goes straight in, and a ticket is fetched first."""

from isdlc.backlog.add import Added, Request, add
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.trackers.references import parse_reference


def take_in(project: Project, request: Request) -> Added:
    ticket = parse_reference(project, request.text)
    if not ticket:
        return add(project, request)
    from isdlc.trackers.connect import connect
    from isdlc.trackers.tracker import UNREACHABLE

    project.tell(f"fetching {ticket.id}")
    try:
        ticket = connect(project, ticket.source, patience=5).fetch(ticket.id)
    except Refusal as refusal:
        if refusal.code != UNREACHABLE:
            raise
        note = f"{ticket.id} was not fetched. {refusal.in_full} Then `isdlc sync` fills it in."
        return Added(add(project, request, ticket).item, [note])
    return add(project, request, ticket)
