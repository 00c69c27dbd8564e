"""The one way to change the backlog: under its lock, with the marker following meta.json."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.draft import new_draft
from isdlc.backlog.item import Item
from isdlc.backlog.lines.entry import Entry, entry_text
from isdlc.backlog.meta import Meta, write_meta
from isdlc.backlog.slugs import slugify
from isdlc.project.errors import Refusal
from isdlc.project.files import TEMPORARY_SUFFIX, write_atomic
from isdlc.project.layout import DRAFT, ITEMS, Project
from isdlc.project.locks import locked


@contextmanager
def editing(project: Project) -> Iterator[Catalog]:
    with locked(project, "backlog"):
        catalog = Catalog(project)
        yield catalog
        catalog.document.save(project)


@contextmanager
def changing(project: Project, slug: str) -> Iterator[Meta]:
    """Change one item's meta.json."""
    with editing(project) as catalog:
        item = stored(catalog, slug)
        yield item.meta
        save(catalog, slug, item.meta)


def stored(catalog: Catalog, slug: str) -> Item:
    if slug not in catalog.folders:
        raise Refusal("ERR-META-001", f"{ITEMS}/{slug} is gone.", "Restore that folder, and try again.")
    item = catalog.of(slug)
    if item.broken:
        raise item.broken
    return item


def save(catalog: Catalog, slug: str, meta: Meta) -> None:
    write_meta(catalog.project.item_dir(slug), meta)
    for entry in catalog.lines_of(slug):
        if entry.status != "done":
            catalog.document.mark(entry, marked_status(meta))


def rewind(catalog: Catalog, slug: str, meta: Meta) -> None:
    """Like `save`, for the deliberate cases in which `[x]` is taken back."""
    write_meta(catalog.project.item_dir(slug), meta)
    for entry in catalog.lines_of(slug):
        catalog.document.mark(entry, marked_status(meta))


def marked_status(meta: Meta) -> str:
    return "done" if meta.status == "done" else meta.analysis_status


def create_folder(catalog: Catalog, slug: str, meta: Meta, draft: str) -> None:
    """The folder appears whole or not at all."""
    staging = catalog.project.item_dir(f".{slug}{TEMPORARY_SUFFIX}")
    write_atomic(staging / DRAFT, draft)
    write_meta(staging, meta)
    os.rename(staging, catalog.project.item_dir(slug))
    catalog.folders.add(slug)


def add_line(catalog: Catalog, slug: str, title: str, meta: Meta) -> str:
    number = catalog.document.take_number()
    catalog.document.append(entry_text(number, marked_status(meta), title, slug))
    return number


def adopt(catalog: Catalog, item: Item) -> str:
    """Give a hand-made item whichever of its folder, meta.json, draft and line it lacks."""
    from isdlc.project.git import short_head  # here, so that listing never loads subprocess

    project = catalog.project
    linked = item.entry.folder if item.entry else None
    slug = item.slug or linked or catalog.take_slug(item.title)
    meta = item.meta
    if not meta.data:
        meta = Meta.new(slug, item.title, item.source, item.source_id, short_head(project.root))
        if item.slug:
            write_meta(project.item_dir(slug), meta)
    if item.slug and item.entry and (project.item_dir(slug) / DRAFT).exists():
        return slug
    draft = new_draft(item.title, _notes(catalog, item.entry))
    if not item.slug:
        create_folder(catalog, slug, meta, draft)
    elif not (project.item_dir(slug) / DRAFT).exists():
        write_atomic(project.item_dir(slug) / DRAFT, draft)
    if not item.entry:
        add_line(catalog, slug, item.title, meta)
    elif not item.slug and not linked and not _found_without_link(catalog, item.entry, slug):
        catalog.document.link(item.entry, slug)
    return slug


def _found_without_link(catalog: Catalog, entry: Entry, slug: str) -> bool:
    unlinked = (other for other in catalog.document.entries if not other.folder)
    return [other for other in unlinked if slugify(other.title) == slug] == [entry]


def _notes(catalog: Catalog, entry: Entry | None) -> str:
    from textwrap import dedent

    lines = catalog.document.lines[entry.line + 1 : entry.end] if entry else []
    return dedent("\n".join(line.rstrip("\r\n") for line in lines))
