"""How items stand to each other: priority, labels, dependencies and shared files."""

from collections.abc import Sequence
from typing import NamedTuple

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.item import Item
from isdlc.backlog.meta import PLANNED, Meta
from isdlc.backlog.resolve import resolve
from isdlc.backlog.store import adopt
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.project.text import one_line

PRIORITIES = ("high", "medium", "low")


class Plan(NamedTuple):
    """Changes to an item's planning fields."""

    priority: str | None = None  # "none" clears it
    labels: Sequence[str] = ()
    unlabel: Sequence[str] = ()
    depends_on: Sequence[str] = ()
    independent_of: Sequence[str] = ()


def apply_plan(catalog: Catalog, slug: str, meta: Meta, plan: Plan) -> None:
    needed = [_dependency(catalog, query) for query in plan.depends_on]
    held = meta.strings("depends_on")
    dropped = {query if query in held else _dependency(catalog, query).slug for query in plan.independent_of}
    for item in needed:
        if item.slug and (path := path_between(catalog, item.slug, slug)):
            message = f"That would make a cycle: {' -> '.join([slug, *path])}."
            raise Refusal("ERR-ITEM-002", message, "Drop one of those dependencies with `isdlc edit --independent-of`.")
    if needed or dropped:
        slugs = dict.fromkeys([*held, *(item.slug or adopt(catalog, item) for item in needed)])
        meta.data["depends_on"] = [name for name in slugs if name not in dropped]
    if plan.labels or plan.unlabel:
        unwanted = {label.casefold() for label in _split(plan.unlabel)}
        labels = {label.casefold(): label for label in [*meta.strings("labels"), *_split(plan.labels)]}
        meta.data["labels"] = [label for key, label in labels.items() if key not in unwanted]
    if plan.priority:
        meta.data["priority"] = None if plan.priority == "none" else plan.priority


def path_between(catalog: Catalog, start: str, goal: str) -> list[str]:
    """A chain of dependencies from one item to another, or nothing."""
    came_from: dict[str, str | None] = {start: None}
    frontier = [start]
    while frontier and goal not in came_from:
        slug = frontier.pop()
        for needed in catalog.item(slug, None).meta.strings("depends_on"):
            if needed not in came_from and (needed == goal or needed in catalog.folders):
                came_from[needed] = slug
                frontier.append(needed)
    path: list[str] = []
    step = goal if goal in came_from else None
    while step:
        path.append(step)
        step = came_from[step]
    return path[::-1]


def waiting_on(catalog: Catalog, item: Item) -> list[str]:
    return unfinished(catalog, item.meta.strings("depends_on"))


def unfinished(catalog: Catalog, slugs: Sequence[str]) -> list[str]:
    return [slug for slug in slugs if slug not in catalog.folders or catalog.of(slug).status != "done"]


def urgency(priority: str | None) -> int:
    priority = (priority or "").lower()
    return PRIORITIES.index(priority if priority in PRIORITIES else "medium")


def _dependency(catalog: Catalog, query: str) -> Item:
    try:
        return resolve(catalog, query)
    except Refusal as refusal:  # never a menu, whose answer would be taken for the item itself
        raise Refusal(refusal.code, refusal.message, refusal.fix) from None


def _split(labels: Sequence[str]) -> list[str]:
    return [name for given in labels for label in given.split(",") if (name := one_line(label))]


def overlaps(project: Project, paths: list[str], slug: str | None) -> list[str]:
    """A note for each other item whose analysis names one of these files."""
    catalog = Catalog(project)
    started = [
        catalog.item(*pair) for pair in catalog.pairs if not pair[1] or pair[1].status in ("partial", "analyzed")
    ]
    return [
        f"{item.slug} also plans to change {', '.join(shared)}."
        for item in started
        if item.slug != slug
        and item.status != "done"
        and (shared := [p for p in paths if p in item.meta.table(PLANNED)])
    ]
