"""The item that `analyze` or `build` is asked to work on, made ready for work."""

from isdlc.backlog.add import Request
from isdlc.backlog.catalog import Catalog
from isdlc.backlog.item import Item
from isdlc.backlog.resolve import find, is_reference, not_found
from isdlc.backlog.store import adopt, editing, stored
from isdlc.project.errors import Choice, Question, Refusal
from isdlc.project.layout import Project
from isdlc.project.quoting import shell_word
from isdlc.trackers.intake import take_in


def take(project: Project, query: str, codes: tuple[str, str], *, may_add: bool, yes: bool) -> tuple[str, Item]:
    """`codes` are the verb's errors for an unknown reference and for an unknown description."""
    catalog = Catalog(project)
    if not find(catalog, query):
        if not may_add and is_reference(query):
            miss = not_found(catalog, query, codes[0])
            raise Refusal(miss.code, miss.message, f"{miss.fix} Use --add to add it first.")
        if not may_add and not yes:
            miss = not_found(catalog, query, codes[1])
            fix = f"{miss.fix} Use --add to add it first."
            raise Question(miss.code, miss.message, fix, [Choice("Add it first", "add")])
        query = str(take_in(project, Request(query)).item.slug)
    with editing(project) as catalog:
        item = find(catalog, query)
        if not item:
            raise not_found(catalog, query, codes[0])
        if item.status == "done":
            again = f"To change work that is not merged yet, run `isdlc reopen {shell_word(item.name)}` on its branch."
            raise Refusal("ERR-ITEM-001", f"{item.name} is already finished.", f"Add a new item for more work. {again}")
        slug = adopt(catalog, item)
    return slug, stored(Catalog(project), slug)
