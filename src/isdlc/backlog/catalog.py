"""Pairs the backlog's lines with their folders. Reads a meta.json only when it is needed."""

import os
import re
import sys
from functools import cached_property
from typing import Any

from isdlc.backlog.cache import remembered
from isdlc.backlog.item import Item
from isdlc.backlog.lines.document import Document
from isdlc.backlog.lines.entry import Entry
from isdlc.backlog.meta import Meta, read_meta
from isdlc.backlog.slugs import slugify, unused
from isdlc.project.errors import Refusal
from isdlc.project.layout import ITEMS, Project

Pair = tuple[str | None, Entry | None]  # a folder and its line; either may be missing


def ticket_key(reference: str) -> str:
    """One spelling for `#42`, `gh-42` and `42`."""
    return re.sub(r"^#|^(?=\d+$)", "GH-", reference.strip()).upper()


class Catalog:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.document = Document.load(project)
        self._items_dir = str(project.root / ITEMS)
        self._metas: dict[str, Meta | Refusal] = {}

    @cached_property
    def folders(self) -> set[str]:
        if not os.path.isdir(self._items_dir):
            return set()
        with os.scandir(self._items_dir) as found:
            return {entry.name for entry in found if entry.is_dir() and entry.name[0] != "."}

    @cached_property
    def pairs(self) -> list[Pair]:
        """Each line with its folder, then the folders that have no line."""
        entries = self.document.entries
        free = self.folders - {entry.folder for entry in entries}
        pairs: list[Pair] = []
        folders = self.folders
        for entry in entries:
            if entry.folder in folders:
                pairs.append((entry.folder, entry))
                continue
            slug = self._folder_of(entry, free)
            free.discard(slug or "")
            pairs.append((slug, entry))
        return pairs + [(slug, None) for slug in sorted(free)]

    def item(self, slug: str | None, entry: Entry | None) -> Item:
        meta = self._meta(slug) if slug else Meta({})
        return Item(slug, entry, meta) if isinstance(meta, Meta) else Item(slug, entry, Meta({}), meta)

    def items(self) -> list[Item]:
        self._read_all()
        return [self.item(slug, entry) for slug, entry in self.pairs]

    def metas(self) -> dict[str, Meta]:
        """Of every folder. One that cannot be read is empty."""
        self._read_all()
        return {slug: self.item(slug, None).meta for slug in sorted(self.folders)}

    def lines_of(self, slug: str) -> list[Entry]:
        return self._lines.get(slug, [])

    def of(self, slug: str) -> Item:
        """The item in a folder. Of several lines that share it, an open one speaks for it."""
        return self.item(slug, min(self.lines_of(slug), key=lambda entry: entry.status == "done", default=None))

    def take_slug(self, title: str) -> str:
        """A name that no folder has, in any letter case, and no line links to."""
        slug = unused(slugify(title), self._taken)
        self._taken.add(slug)
        return slug

    @cached_property
    def _taken(self) -> set[str]:
        linked = {entry.folder for entry in self.document.entries if entry.folder}
        return {name.lower() for name in self.folders | linked}

    @cached_property
    def _lines(self) -> dict[str, list[Entry]]:
        lines: dict[str, list[Entry]] = {}
        for slug, entry in self.pairs:
            if slug and entry:
                lines.setdefault(slug, []).append(entry)
        return lines

    def folders_for(self, ticket: str) -> list[str]:
        return self._by_ticket.get(ticket_key(ticket), [])

    def _folder_of(self, entry: Entry, free: set[str]) -> str | None:
        if ticket := entry.ticket:
            owners = self.folders_for(ticket)
            candidates = [slug for slug in owners if slug in free] or owners
            if len(candidates) == 1:
                return candidates[0]
        if entry.folder or not free or (slug := slugify(entry.title)) not in free:
            return None
        return slug

    @cached_property
    def _by_ticket(self) -> dict[str, list[str]]:
        owners: dict[str, list[str]] = {}
        for slug, meta in self.metas().items():
            in_name = re.match(r"(?:REQ|BUG)-(GH-\d+)", slug)
            tickets = meta.text("source_id") or (in_name[1] if in_name else "")
            for ticket in filter(None, tickets.split("+")):
                owners.setdefault(ticket_key(ticket), []).append(slug)
        return owners

    def _read_all(self) -> None:
        def read(number: int) -> dict[str, Any] | None:
            meta = self._meta(slugs[number])
            # Interned keys are stored once for all items, which makes the cache much quicker to load.
            return {sys.intern(key): value for key, value in meta.data.items()} if isinstance(meta, Meta) else None

        slugs = [slug for slug in self.folders if slug not in self._metas]
        for slug, data in zip(slugs, remembered(self.project, "metas", slugs, read), strict=True):
            if slug not in self._metas:
                self._metas[slug] = Meta(data)

    def _meta(self, slug: str) -> Meta | Refusal:
        if slug not in self._metas:
            try:
                self._metas[slug] = read_meta(f"{self._items_dir}/{slug}") or Meta({})
            except Refusal as refusal:
                self._metas[slug] = refusal
        return self._metas[slug]
