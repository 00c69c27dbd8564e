"""Adding an item."""

from typing import NamedTuple

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.draft import Draft, new_draft
from isdlc.backlog.edit import refresh
from isdlc.backlog.item import Item, Summary
from isdlc.backlog.meta import Meta
from isdlc.backlog.planning import Plan, apply_plan
from isdlc.backlog.resolve import ticketed, titled
from isdlc.backlog.store import add_line, adopt, create_folder, editing, save, stored
from isdlc.backlog.ticket import Ticket
from isdlc.backlog.titles import check_size, similar_titles, title_of
from isdlc.project.errors import Choice, Question
from isdlc.project.git import short_head
from isdlc.project.layout import Project
from isdlc.project.text import clip


class Request(NamedTuple):
    text: str  # its first line is the title
    body: str = ""
    plan: Plan = Plan()
    update: bool = False
    rename: str | None = None


class Added(NamedTuple):
    item: Summary
    notes: list[str]


def add(project: Project, request: Request, ticket: Ticket | None = None) -> Added:
    title = title_of(request.rename or ((ticket.title or ticket.id) if ticket else request.text))
    whole = "" if ticket or request.text.strip() == title else request.text
    body = check_size("\n\n".join(part.strip() for part in (whole, request.body) if part.strip()))
    head = short_head(project.root)
    with editing(project) as catalog:
        twins = ticketed(catalog, ticket.id) if ticket and not request.rename else titled(catalog, title)
        if not twins:
            notes = [f'It is much like {name}: "{clip(text, 70)}".' for name, text in similar_titles(catalog, title)]
            return Added(create(catalog, title, body, head, ticket, request.plan), notes)
        twin = catalog.item(*twins[0])
        if twin.broken:
            raise twin.broken
        if not request.update:
            raise _already_there(twin)
        slug = adopt(catalog, twin)
    with editing(project) as catalog:
        item = stored(catalog, slug)
        apply_plan(catalog, slug, item.meta, request.plan)
        if ticket:
            refresh(catalog, slug, ticket)
        draft = Draft(project, slug)
        draft.add_note(body)
        draft.save()
        save(catalog, slug, item.meta)
    return Added(item.summary(), [])


def create(
    catalog: Catalog, title: str, body: str, head: str, ticket: Ticket | None, plan: Plan | None = None
) -> Summary:
    slug = catalog.take_slug(title)
    meta = Meta.new(slug, title, "manual", None, head)
    if ticket:
        ticket.record(meta)
    if plan:
        apply_plan(catalog, slug, meta, plan)
    number = add_line(catalog, slug, title, meta)
    create_folder(catalog, slug, meta, new_draft(title, body, ticket.quotation() if ticket else ""))
    return Item(slug, None, meta).summary()._replace(number=number)


def _already_there(twin: Item) -> Question:
    return Question(
        "ERR-ADD-001",
        f'"{clip(twin.title, 80)}" is already in the backlog as {twin.name} ({twin.status}).',
        "Use --update to add this text to it, --rename TITLE to add a separate item, or cancel by leaving it.",
        [Choice("Update its draft", "update"), Choice("Add it under another title", "rename", None)],
    )
