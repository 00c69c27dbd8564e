"""`edit`, `close`, `reopen` and `archive`."""

from bisect import bisect_right
from copy import deepcopy

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.draft import Draft
from isdlc.backlog.item import Item
from isdlc.backlog.lines.document import COMPLETED, OPEN
from isdlc.backlog.planning import Plan, apply_plan
from isdlc.backlog.resolve import resolve, titled
from isdlc.backlog.store import adopt, editing, rewind, save, stored
from isdlc.backlog.ticket import Ticket
from isdlc.backlog.titles import check_size, title_of
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project


def edit(project: Project, query: str, plan: Plan, title: str | None, body: str | None, note: str | None) -> Item:
    with editing(project) as catalog:
        slug = adopt(catalog, resolve(catalog, query))
    with editing(project) as catalog:
        item, draft = stored(catalog, slug), Draft(project, slug)
        if title is not None:
            title = title_of(title)
            if any(other != slug for other, _ in titled(catalog, title)):
                raise Refusal("ERR-ADD-001", "Another item has that title.", "Choose another.")
            _retitle(catalog, slug, draft, title)
        if body is not None:
            draft.replace_notes(item.title, check_size(body))
        draft.add_note(check_size(note or ""))
        apply_plan(catalog, slug, item.meta, plan)
        draft.save()
        save(catalog, slug, item.meta)
    return item


def refresh(catalog: Catalog, slug: str, ticket: Ticket) -> bool:
    """Take in a ticket's present text, and say whether anything changed. A title that the user chose stays."""
    item, draft = stored(catalog, slug), Draft(catalog.project, slug)
    before = deepcopy(item.meta.data)
    if ticket.title:
        if item.title in (item.source_id, item.meta.table("ticket").get("title")) and item.title != ticket.title:
            _retitle(catalog, slug, draft, ticket.title)
        draft.set_ticket(ticket.quotation())
    ticket.record(item.meta)
    if item.meta.data != before:
        save(catalog, slug, item.meta)
    return draft.save() or item.meta.data != before


def _retitle(catalog: Catalog, slug: str, draft: Draft, title: str) -> None:
    item = stored(catalog, slug)
    draft.retitle(item.title, title)
    item.meta.data["title"] = title
    if item.entry:
        catalog.document.retitle(item.entry, title)
        if not item.entry.folder:
            catalog.document.link(item.entry, slug)


def close(project: Project, query: str) -> Item:
    with editing(project) as catalog:
        item = resolve(catalog, query)
        if item.status == "building":
            raise Refusal("ERR-ITEM-003", f"{item.name} is being built.", "Finish the build, or `isdlc cancel` it.")
        if item.slug and item.status != "done":
            item.meta.merge("build", status="closed")
            save(catalog, item.slug, item.meta)
        if item.entry:
            catalog.document.mark(item.entry, "done")
    return item


def reopen(project: Project, query: str) -> Item:
    with editing(project) as catalog:
        item, document = resolve(catalog, query), catalog.document
        if item.status != "done":
            raise Refusal("ERR-ITEM-003", f"{item.name} is already open.", "Run `isdlc list`.")
        if item.slug:
            item.meta.merge("build", status="reopened")
            rewind(catalog, item.slug, item.meta)
        elif item.entry:
            document.mark(item.entry, "raw")
        if item.entry and item.entry.line in document.extent(COMPLETED):
            document.move([item.entry], OPEN)
    return item


def archive(project: Project) -> list[Item]:
    """Move finished items to Completed. One with an open item beneath it stays."""
    with editing(project) as catalog:
        document = catalog.document
        completed = document.extent(COMPLETED)
        unfinished = [entry.line for entry in document.entries if entry.status != "done"]
        moving = [
            (slug, entry)
            for slug, entry in catalog.pairs
            if entry
            and not (entry.nested or entry.line in completed)
            and bisect_right(unfinished, entry.line - 1) == bisect_right(unfinished, entry.end - 1)
        ]
        document.move([entry for _, entry in moving], COMPLETED)
        return [catalog.item(*pair) for pair in moving]
