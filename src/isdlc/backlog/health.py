"""Finds markers, numbers and folders that disagree, and mends what has only one right answer."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.item import Item
from isdlc.backlog.lines.entry import MARKERS, Entry
from isdlc.backlog.planning import path_between
from isdlc.backlog.store import adopt, editing, marked_status
from isdlc.project.layout import BACKLOG, ITEMS, Project
from isdlc.project.text import clip


class Problem(NamedTuple):
    message: str
    fix: str
    mend: Callable[[], object] | None = None


def mend(problems: Iterable[Problem]) -> list[Problem]:
    """Those that could be."""
    mendable = [(problem, problem.mend) for problem in problems if problem.mend]
    for _, action in mendable:
        action()
    return [problem for problem, _ in mendable]


def mend_backlog(project: Project) -> list[Problem]:
    with editing(project) as catalog:
        return mend(backlog_problems(catalog))


def backlog_problems(catalog: Catalog) -> Iterator[Problem]:
    numbers: dict[str, Item] = {}
    for item in catalog.items():
        if item.broken:
            yield Problem(item.broken.message, item.broken.fix)
            continue
        if item.entry and item.number and (first := numbers.setdefault(item.number, item)) is not item:
            message = f"{item.number} numbers both {first.slug or first.title} and {item.slug or item.title}."
            yield Problem(message, "Renumber the second.", partial(catalog.document.renumber, item.entry))
        if item.entry:
            yield from _line_problems(catalog, item, item.entry)
        elif item.status != "done":
            yield Problem(f"{ITEMS}/{item.slug} has no line in {BACKLOG}.", "Add one.", partial(adopt, catalog, item))
        for needed in item.meta.strings("depends_on"):
            if needed not in catalog.folders:
                fix = f"Run `isdlc edit {item.slug} --independent-of {needed}`."
                yield Problem(f"{item.slug} depends on {needed}, which does not exist.", fix)
            elif item.slug and item.slug <= needed and (path := path_between(catalog, needed, item.slug)):
                yield Problem(f"There is a cycle: {' -> '.join([item.slug, *path])}.", "Drop one dependency.")


def _line_problems(catalog: Catalog, item: Item, entry: Entry) -> Iterator[Problem]:
    where = f"Line {entry.line + 1} ({clip(item.title, 40)})"
    if entry.folder and entry.folder not in catalog.folders:
        yield Problem(f"{where} links to {entry.folder}, which does not exist.", "Restore it, or correct the link.")
    if entry.status == "done":
        return
    wanted = marked_status(item.meta)
    if entry.status != wanted:
        cause = f"its meta.json says {wanted}" if item.meta.data else "it has no meta.json"
        remark = partial(catalog.document.mark, entry, wanted)
        yield Problem(f"{where} is marked [{entry.marker}], but {cause}.", f"Mark it [{MARKERS[wanted]}].", remark)
    elif wanted == "analyzed" and not item.meta.phases:
        yield Problem(f"{where} is marked [A], but its meta.json has no phases.", f"Run `isdlc analyze {item.slug}`.")
