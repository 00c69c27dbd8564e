"""The item that `analyze` or `build` is asked to work on, made ready for work."""

from isdlc.backlog.add import Request
from isdlc.backlog.catalog import Catalog
from isdlc.backlog.item import Item
from isdlc.backlog.resolve import find, find_exact, is_reference, not_found
from isdlc.backlog.store import adopt, editing, stored
from isdlc.project.errors import Choice, Question, Refusal
from isdlc.project.layout import Project
from isdlc.project.quoting import shell_word
from isdlc.trackers.intake import take_in

_ADD = Choice("Add it as a new item", "add")


def take(
    project: Project, query: str, codes: tuple[str, str], *, add: bool, yes: bool, is_report: bool = False
) -> tuple[str, Item]:
    """`codes` are the verb's errors for an unknown reference and for an unknown description.

    Words that name no item are added as one with `add` or `yes`, or if they are a bug's report. Only `add` says that
    they are new although they are part of another item's name.
    """
    catalog = Catalog(project)
    if not (find_exact(catalog, query) if add else _find_or_ask(catalog, query)):
        may_add = add or is_report
        if not may_add and is_reference(query):
            miss = not_found(catalog, query, codes[0])
            raise Refusal(miss.code, miss.message, f"{miss.fix} Use --add to add it first.")
        if not may_add and not yes:
            miss = not_found(catalog, query, codes[1])
            raise Question(miss.code, miss.message, f"{miss.fix} Use --add to add it first.", [_ADD])
        query = str(take_in(project, Request(query)).item.slug)
    with editing(project) as catalog:
        item = find_exact(catalog, query)
        if not item:
            raise not_found(catalog, query, codes[0])
        if item.status == "done":
            again = f"To change work that is not merged yet, run `isdlc reopen {shell_word(item.name)}` on its branch."
            raise Refusal("ERR-ITEM-001", f"{item.name} is already finished.", f"Add a new item for more work. {again}")
        slug = adopt(catalog, item)
    return slug, stored(Catalog(project), slug)


def _find_or_ask(catalog: Catalog, query: str) -> Item | None:
    if item := find_exact(catalog, query):
        return item
    try:
        return find(catalog, query)
    except Question as question:
        fix = f"{question.fix} For a new item, use --add."
        raise Question(question.code, question.message, fix, [*question.choices, _ADD]) from None
