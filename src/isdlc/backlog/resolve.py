"""Finds the one item that a user means. Exact identity first; several matches are never guessed between."""

import re
from collections.abc import Iterator

from isdlc.backlog.catalog import Catalog, Pair, ticket_key
from isdlc.backlog.item import Item
from isdlc.backlog.titles import LONGEST, similar_titles
from isdlc.project.errors import Choice, Question, Refusal
from isdlc.project.quoting import shell_word
from isdlc.project.text import clip, inline

_SHOWN = 10
_NUMBER = r"\d+\.\d+"
_TICKET = r"#?\d+[a-z]?|[A-Za-z][A-Za-z0-9_]*-\d+[a-z]?|\S+/\S+#\d+"


def is_reference(query: str) -> bool:
    """A number, ticket or slug, as against words that could describe a new item."""
    return bool(re.fullmatch(rf"{_NUMBER}|{_TICKET}|[A-Za-z0-9]+(?:-[A-Za-z0-9]+)+|\S*/\S*", query.strip()))


def resolve(catalog: Catalog, query: str, *, only_looking: bool = False) -> Item:
    if item := find(catalog, query, only_looking=only_looking):
        return item
    raise not_found(catalog, query, "ERR-RESOLVE-001")


def find(catalog: Catalog, query: str, *, only_looking: bool = False) -> Item | None:
    """Part of a name is enough to look at an item. To start or change one it raises a question."""
    if item := find_exact(catalog, query):
        return item
    item = _only_one(catalog, query, _partial_matches(catalog, query.strip()))
    if item and not only_looking:
        raise Question(
            "ERR-RESOLVE-002",
            f'No item is called "{clip(query, 80)}". It is part of {item.name}: {clip(item.title, 70)}',
            f"If you mean that one, repeat the command with {shell_word(item.name)}.",
            [Choice(f"Take {item.name}", "item", item.name)],
        )
    return item


def find_exact(catalog: Catalog, query: str) -> Item | None:
    """By its slug, number, ticket or whole title."""
    query = query.strip()
    if not query:
        raise Refusal("ERR-RESOLVE-001", "No item was named.", "Run `isdlc list` to see them.")
    return _only_one(catalog, query, next(filter(None, _exact_matches(catalog, query)), []))


def _only_one(catalog: Catalog, query: str, matches: list[Pair]) -> Item | None:
    distinct = _distinct(matches)
    if len(distinct) > 1:
        raise _ambiguous(query, [catalog.item(*pair) for pair in distinct[:_SHOWN]], len(distinct))
    item = catalog.item(*distinct[0]) if distinct else None
    if item and item.broken:
        raise item.broken
    return item


def titled(catalog: Catalog, title: str) -> list[Pair]:
    wanted = inline(title).casefold()
    plain = title.casefold()
    return [
        (slug, entry)
        for slug, entry in catalog.pairs
        if (entry.title if entry else catalog.item(slug, None).title).casefold() in (wanted, plain)
    ]


def ticketed(catalog: Catalog, ticket: str) -> list[Pair]:
    owners = catalog.folders_for(ticket)
    key = ticket_key(ticket)
    return [
        (slug, entry)
        for slug, entry in catalog.pairs
        if slug in owners or (entry and entry.ticket and ticket_key(entry.ticket) == key)
    ]


def not_found(catalog: Catalog, query: str, code: str) -> Refusal:
    fix = "Run `isdlc list --all` to see the items."
    near = len(query) <= LONGEST and not re.fullmatch(f"{_NUMBER}|{_TICKET}", query)
    if near and (close := similar_titles(catalog, query, cutoff=0.75)):
        fix = f"Did you mean {' or '.join(name for name, _ in close)}? {fix}"
    return Refusal(code, f'No item matches "{clip(query, 80)}".', fix)


def _exact_matches(catalog: Catalog, query: str) -> Iterator[list[Pair]]:
    """The matches by each kind of name, surest first."""
    pairs = catalog.pairs
    lowered = query.casefold()
    yield [pair for pair in pairs if pair[0] == query]
    if re.fullmatch(_NUMBER, query):
        yield [(slug, entry) for slug, entry in pairs if entry and entry.number == query]
    if re.fullmatch(_TICKET, query):
        yield ticketed(catalog, query)
        yield [
            (slug, entry)
            for slug, entry in pairs
            if slug and (_has_id_in_name(slug, query) or _build_id(catalog, slug) == lowered)
        ]
    if query.startswith(("http://", "https://")):
        yield [pair for pair in pairs if catalog.item(*pair).meta.text("source_url") == query]
    yield titled(catalog, query)
    yield [(slug, entry) for slug, entry in pairs if slug and _without_prefix(slug) == lowered]
    # The folder of an item that waits to be merged is on its branch, and only its line is here.
    yield [(slug, entry) for slug, entry in pairs if not slug and entry and entry.folder == query]


def _partial_matches(catalog: Catalog, query: str) -> list[Pair]:
    lowered = query.casefold()
    if re.fullmatch(f"{_NUMBER}|{_TICKET}", query):  # "1.1" must not find "1.10", nor "#4" find "#42"
        return [(slug, entry) for slug, entry in catalog.pairs if slug and slug.casefold().startswith(f"{lowered}-")]
    return [
        (slug, entry)
        for slug, entry in catalog.pairs
        if (slug and f"-{lowered}-" in f"-{slug.casefold()}-") or (entry and lowered in entry.text.casefold())
    ]


def _has_id_in_name(slug: str, query: str) -> bool:
    """The Node iSDLC names a folder like `REQ-0042-export`."""
    return slug.startswith(("REQ-", "BUG-")) and slug.startswith(f"{query.upper()}-")


def _build_id(catalog: Catalog, slug: str) -> str:
    return str(catalog.item(slug, None).meta.table("build").get("id")).casefold()


def _without_prefix(slug: str) -> str:
    return re.sub(r"^(?:REQ|BUG)-(?:GH-)?\d+-", "", slug).casefold()


def _distinct(matches: list[Pair]) -> list[Pair]:
    """Lines that share a folder are one item, and an open line speaks for it."""
    chosen: dict[object, Pair] = {}
    for slug, entry in matches:
        known = chosen.setdefault(slug or entry, (slug, entry))[1]
        if known and entry and known.status == "done" and entry.status != "done":
            chosen[slug or entry] = (slug, entry)
    return list(chosen.values())


def _ambiguous(query: str, shown: list[Item], total: int) -> Question:
    labels = [f"{item.name}: {clip(item.title, 70)}" for item in shown]
    more = [f"... and {total - len(shown)} more"] if total > len(shown) else []
    return Question(
        "ERR-RESOLVE-002",
        "\n  ".join([f'"{clip(query, 80)}" matches {total} items:', *labels, *more]),
        "Repeat the command with one of those names.",
        [Choice(label, "item", item.name) for label, item in zip(labels, shown, strict=True)],
    )
