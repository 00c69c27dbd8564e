"""`import` and `sync`. No request is made while the backlog is locked."""

from functools import cache, partial
from typing import NamedTuple

from isdlc.backlog.add import create
from isdlc.backlog.catalog import Catalog, ticket_key
from isdlc.backlog.edit import refresh
from isdlc.backlog.resolve import resolve
from isdlc.backlog.store import adopt, editing
from isdlc.backlog.ticket import Ticket
from isdlc.project.errors import Refusal
from isdlc.project.git import short_head
from isdlc.project.layout import Project
from isdlc.project.text import counted
from isdlc.trackers.connect import connect
from isdlc.trackers.references import is_fetchable
from isdlc.trackers.tracker import MISSING, UNREACHABLE


class Imported(NamedTuple):
    added: list[dict[str, object]]
    already_there: int


class Synced(NamedTuple):
    checked: int
    updated: list[str]
    closed: list[str]
    notes: list[str]
    problems: list[str]


def import_tickets(project: Project, source: str, query: str) -> Imported:
    tickets: dict[str, Ticket] = {}
    try:
        for ticket in connect(project, source).search(query):
            tickets[ticket_key(ticket.id)] = ticket
            project.tell(f"fetched {len(tickets)}")
    except Refusal as refusal:
        if not tickets:
            raise
        saved = counted(len(_store(project, tickets).added), "new item")
        message = f"{refusal.message} The import is incomplete; it added {saved}."
        raise Refusal(refusal.code, message, f"{refusal.fix} Importing again adds only the rest.") from None
    return _store(project, tickets)


def _store(project: Project, tickets: dict[str, Ticket]) -> Imported:
    head = short_head(project.root)
    with editing(project) as catalog:
        items = catalog.items()
        if broken := next((item.broken for item in items if item.broken), None):
            raise broken  # it may hold one of these tickets
        known = {ticket_key(part) for item in items if item.source_id for part in item.source_id.split("+")}
        known |= {ticket_key(item.entry.ticket) for item in items if item.entry and item.entry.ticket}
        urls = {item.meta.text("source_url") for item in items}
        new = [ticket for key, ticket in tickets.items() if key not in known and ticket.url not in urls]
        added = [create(catalog, ticket.title, "", head, ticket)._asdict() for ticket in new]
    return Imported(added, len(tickets) - len(new))


def sync(project: Project, query: str | None, push: bool, status: str) -> Synced:
    """Refresh open items from their tickets. With `push`, also close the tickets of finished items."""
    if query:
        with editing(project) as catalog:
            item = resolve(catalog, query)
            if not is_fetchable(item.source, ticket_key(item.source_id or "")):
                raise Refusal(MISSING, f"{item.name} did not come from a tracker.", "Name an item that did.")
            query = adopt(catalog, item)
    catalog = Catalog(project)
    everything = catalog.items()
    unfinished = {ticket_key(item.source_id or "") for item in everything if item.status != "done"}
    tracker = cache(partial(connect, project))
    result = Synced(0, [], [], [], [item.broken.message for item in everything if item.broken and not query])
    fetched: dict[str, Ticket] = {}
    down: set[str] = set()
    for item in [resolve(catalog, query)] if query else everything:
        key = ticket_key(item.source_id or "")
        closing = push and key not in unfinished and not item.meta.table("ticket").get("closed")
        wanted = closing or (item.slug and (query or item.status != "done"))
        if item.broken or not wanted or item.source in down or not is_fetchable(item.source, key):
            continue
        project.tell(f"fetching {key}")
        try:
            ticket = tracker(item.source).fetch(key if "#" not in key else key.lower())
            if closing and not ticket.closed:
                tracker(item.source).close(ticket, status)
                result.closed.append(key)
                ticket = ticket._replace(closed=True)
        except Refusal as refusal:
            if refusal.code not in (MISSING, UNREACHABLE):
                raise
            result.problems.append(f"{item.name}: {refusal.in_full}")
            if refusal.code == UNREACHABLE and "#" not in key:
                down.add(item.source)
            continue
        if item.slug:
            fetched[item.slug] = ticket
        if ticket.closed and item.status != "done":
            result.notes.append(f"{key} is closed, and {item.name} is still open here.")
    with editing(project) as catalog:
        result.updated.extend(slug for slug, ticket in fetched.items() if refresh(catalog, slug, ticket))
    return result._replace(checked=len(fetched))
