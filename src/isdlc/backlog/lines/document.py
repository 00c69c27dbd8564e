"""Edits to BACKLOG.md. Each changes only the bytes that it must."""

import os
import re
from functools import cached_property
from itertools import islice

from isdlc.backlog.lines.entry import MARKERS, Entry, link_to
from isdlc.backlog.lines.scanner import Scan, Section
from isdlc.project.errors import Refusal
from isdlc.project.files import MEGABYTE, read_exact, write_atomic
from isdlc.project.layout import BACKLOG, Project
from isdlc.project.text import inline

LARGEST = 50 * MEGABYTE
OPEN, COMPLETED = "Open", "Completed"
_NEW = "# Backlog\n\n## Open\n\n## Completed\n"
_HEADINGS = {OPEN: r"open(?: items)?", COMPLETED: r"(?:completed|done)(?: items)?"}


class Document(Scan):
    """New lines are held aside until the text is asked for, so that line numbers stay valid."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        first = self.lines[0] if self.lines else ""
        self.newline = first[len(first.rstrip("\r\n")) :] or "\n"
        self._saved = text
        self._added: dict[str, list[str]] = {}
        self._numbers_taken = 0

    @classmethod
    def load(cls, project: Project) -> "Document":
        path = project.root / BACKLOG
        if path.exists():
            return cls(read_exact(path, LARGEST))
        if twin := next((name for name in os.listdir(project.root) if name.lower() == BACKLOG.lower()), None):
            message = f"The backlog is named {twin}. A {BACKLOG} beside it would clash on macOS and Windows."
            raise Refusal("ERR-BACKLOG-001", message, f"Rename it to {BACKLOG}.")
        return cls(_NEW)

    def text(self) -> str:
        lines = list(self.lines)
        for at, block in sorted(map(self._placed, self._added), reverse=True):
            before = next((line for line in reversed(lines[:at]) if line), "\n")
            lines[at:at] = block if before.endswith(("\n", "\r")) else [self.newline, *block]
        return self.bom + "".join(lines)

    def save(self, project: Project) -> None:
        if (text := self.text()) != self._saved:
            write_atomic(project.root / BACKLOG, text)
            self._saved = text

    @cached_property
    def _highest(self) -> tuple[int, int]:
        numbers = (number.split(".") for entry in self.entries if (number := entry.number))
        return max(((int(major), int(minor)) for major, minor in numbers), default=(1, 0))

    def take_number(self) -> str:
        self._numbers_taken += 1
        return f"{self._highest[0]}.{self._highest[1] + self._numbers_taken}"

    def mark(self, entry: Entry, status: str) -> None:
        if entry.status != status:
            self.set_marker(entry, MARKERS[status])

    def set_marker(self, entry: Entry, marker: str) -> None:
        self._replace(entry, entry.column, entry.marker, marker)
        entry.marker = marker

    def renumber(self, entry: Entry) -> str:
        old, new = entry.label or "", self.take_number()
        self._replace(entry, self.lines[entry.line].rindex(old, 0, entry.column), old, new)
        entry.column += len(new) - len(old)
        entry.label = new
        return new

    def retitle(self, entry: Entry, title: str) -> None:
        old = entry.title if entry.title in entry.text else entry.text
        self._replace(entry, self.lines[entry.line].index(old, entry.column + 2), old, inline(title))
        entry.text = entry.text.replace(old, inline(title), 1)

    def link(self, entry: Entry, slug: str) -> None:
        self._replace(entry, len(self.lines[entry.line].rstrip(" \t\r\n")), "", link_to(slug))
        entry.folder = slug

    def append(self, text: str) -> None:
        """Add an item to the Open section, before any of its subsections."""
        self._add(OPEN, [self._bullet + text + self.newline])

    def move(self, entries: list[Entry], name: str) -> None:
        """Move items, with their notes, to a section."""
        for entry in entries:
            block = self.lines[entry.line : entry.end]
            indent = block[0][: len(block[0]) - len(block[0].lstrip(" \t"))]
            ending = "" if block[-1].endswith(("\n", "\r")) else self.newline
            self._add(name, [line.removeprefix(indent) for line in (*block[:-1], block[-1] + ending)])
            self.lines[entry.line : entry.end] = [""] * len(block)
        if sorted(entry.text for entry in Scan(self.text()).entries) != sorted(e.text for e in self.entries):
            message = f"Moving lines would change how the rest of {BACKLOG} reads, so nothing was moved."
            raise Refusal("ERR-BACKLOG-004", message, "Give its items plain `-` bullets, or move them by hand.")

    def section(self, name: str) -> Section | None:
        # Around the name may stand emoji, emphasis and a count, but no other word.
        pattern = re.compile(rf"(?::\w+:|[\W\d_])*+{_HEADINGS[name]}[\W\d_]*", re.IGNORECASE)
        named = (section for section in self.sections if pattern.fullmatch(section.title))
        return min(named, key=lambda section: section.level, default=None)

    def extent(self, name: str) -> range:
        """The lines of a section, with its subsections."""
        section = self.section(name)
        if not section:
            return range(0)
        later = (s.line for s in self.sections if s.line > section.line and s.level <= section.level)
        return range(section.line, next(later, len(self.lines)))

    @cached_property
    def _bullet(self) -> str:
        section = self.section(OPEN)
        bullet = section.bullet if section else "- "
        below = next((line.expandtabs(4) for line in islice(self.lines, self._place(OPEN), None) if line.strip()), "")
        # An indented heading below would otherwise become the new item's note.
        return bullet.ljust(4) if len(below) - len(below.lstrip()) >= len(bullet) else bullet

    def _replace(self, entry: Entry, column: int, old: str, new: str) -> None:
        line = self.lines[entry.line]
        self.lines[entry.line] = line[:column] + new + line[column + len(old) :]

    def _add(self, name: str, block: list[str]) -> None:
        if self.unclosed is not None and self.unclosed < self._place(name):
            message = f"A code fence or comment at line {self.unclosed + 1} of {BACKLOG} is never closed."
            raise Refusal("ERR-BACKLOG-004", message, "Close it, and try again.")
        self._added.setdefault(name, []).extend(block)

    def _place(self, name: str) -> int:
        if section := self.section(name):
            return section.list_end or section.end
        completed = self.section(COMPLETED)
        return completed.line if completed else len(self.lines)

    def _placed(self, name: str) -> tuple[int, list[str]]:
        section, at, block = self.section(name), self._place(name), self._added[name]
        if section and section.list_end:
            return at, block
        heading = [] if section else [f"## {name}{self.newline}", self.newline]
        above = next((line for line in reversed(self.lines[:at]) if line), "")
        below = self.lines[at] if at < len(self.lines) else ""
        return at, [
            *([self.newline] if above.strip() else []),
            *heading,
            *block,
            *([self.newline] if below.strip() else []),
        ]
