"""An item: a line, a folder, or both."""

import sys
from typing import NamedTuple

from isdlc.backlog.lines.entry import MARKERS, Entry
from isdlc.backlog.meta import Meta
from isdlc.project.errors import Refusal
from isdlc.project.text import inline


class Summary(NamedTuple):
    """All that `list` tells of an item."""

    slug: str | None
    number: str | None
    title: str
    status: str
    source: str
    source_id: str | None
    phases_completed: tuple[str, ...]
    priority: str | None
    labels: tuple[str, ...]
    depends_on: tuple[str, ...]
    marker: str  # a build under way keeps that of its analysis


class Item(NamedTuple):
    slug: str | None
    entry: Entry | None
    meta: Meta
    broken: Refusal | None = None  # why its meta.json cannot be read

    @property
    def number(self) -> str | None:
        return self.entry.number if self.entry else None

    @property
    def title(self) -> str:
        """The line's title, so that editing it counts; meta.json knows how it was typed before escaping."""
        typed = self.meta.text("title")
        if not self.entry:
            return typed or self.slug or ""
        if typed and (typed == self.entry.text or inline(typed) in (self.entry.text, self.entry.title)):
            return typed
        return self.entry.title

    @property
    def status(self) -> str:
        if self.entry and (self.entry.status == "done" or not self.meta.data):
            return self.entry.status
        return self.meta.status

    @property
    def source_id(self) -> str | None:
        return self.meta.text("source_id") or (self.entry.ticket if self.entry else None)

    @property
    def source(self) -> str:
        if source := self.meta.text("source"):
            return source
        ticket = self.source_id
        return "manual" if not ticket else "github" if ticket.startswith("GH-") else "jira"

    @property
    def name(self) -> str:
        """The surest way to ask for it again."""
        return self.slug or self.number or self.source_id or self.title

    def summary(self) -> Summary:
        meta, status = self.meta, self.status
        return Summary(
            self.slug,
            self.number,
            self.title,
            status,
            sys.intern(self.source),  # so that the cache holds it once
            self.source_id,
            tuple(meta.phases),
            meta.text("priority"),
            tuple(meta.strings("labels")),
            tuple(meta.strings("depends_on")),
            MARKERS.get(status) or MARKERS[meta.analysis_status],
        )
