"""Edits to BACKLOG.md. Each changes only the bytes that it must."""

import re

from isdlc.backlog.entry import MARKERS, Entry, link_to
from isdlc.backlog.scanner import Scan, Section
from isdlc.project.errors import Refusal
from isdlc.project.files import MEGABYTE, read_exact, write_atomic
from isdlc.project.layout import BACKLOG, Project

LARGEST = 50 * MEGABYTE
_NEW = "# Backlog\n\n## Open\n\n## Completed\n"
_HEADINGS = {"Open": r"open(?: items)?", "Completed": r"(?:completed|done)(?: items)?"}


class Document(Scan):
    """Edits keep line numbers valid: added text is joined onto the line before it."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.newline = self.lines[0][len(self.lines[0].rstrip("\r\n")) :] or "\n" if self.lines else "\n"
        self._saved = text

    @classmethod
    def load(cls, project: Project) -> "Document":
        path = project.root / BACKLOG
        return cls(read_exact(path, LARGEST) if path.exists() else _NEW)

    def text(self) -> str:
        return self.bom + "".join(self.lines)

    def save(self, project: Project) -> None:
        if (text := self.text()) != self._saved:
            write_atomic(project.root / BACKLOG, text)
            self._saved = text

    def next_number(self) -> str:
        numbers = (entry.number.split(".") for entry in self.entries if entry.number)
        major, minor = max(((int(major), int(minor)) for major, minor in numbers), default=(1, 0))
        return f"{major}.{minor + 1}"

    def mark(self, entry: Entry, status: str) -> None:
        if entry.status != status:
            line = self.lines[entry.line]
            rest = line[entry.column + len(entry.marker) :]
            entry.marker = MARKERS[status]
            self.lines[entry.line] = line[: entry.column] + entry.marker + rest

    def link(self, entry: Entry, slug: str) -> None:
        line = self.lines[entry.line]
        end = len(line.rstrip(" \t\r\n"))
        self.lines[entry.line] = line[:end] + link_to(slug) + line[end:]
        entry.folder = slug

    def section(self, name: str) -> Section | None:
        # Around the name may stand emoji, emphasis and a count, but no other word.
        pattern = re.compile(rf"(?::\w+:|[\W\d_])*+{_HEADINGS[name]}[\W\d_]*", re.IGNORECASE)
        named = (section for section in self.sections if pattern.fullmatch(section.title))
        return min(named, key=lambda section: section.level, default=None)

    def append(self, text: str) -> None:
        """Add an item to the Open section, before any of its subsections."""
        section = self.section("Open")
        bullet = section.bullet if section else "- "
        after = self.section("Completed")
        rest = self.lines[section.list_end or section.end if section else after.line if after else len(self.lines) :]
        following = next((line.expandtabs(4) for line in rest if line.strip()), "")
        if len(following) - len(following.lstrip()) >= len(bullet):
            bullet = bullet.ljust(4)  # or an indented heading below would become this item's note
        self.insert("Open", [bullet + text + self.newline])

    def insert(self, name: str, block: list[str]) -> None:
        section = self.section(name)
        if section and section.list_end:
            self._insert_at(section.list_end, block)
            return
        if section:
            at = section.end
        else:
            completed = self.section("Completed")
            at = completed.line if completed else len(self.lines)
            block = [f"## {name}{self.newline}", self.newline, *block]
        if at and self.lines[at - 1].strip():
            block = [self.newline, *block]
        if at < len(self.lines) and self.lines[at].strip():
            block = [*block, self.newline]
        self._insert_at(at, block)

    def _insert_at(self, at: int, block: list[str]) -> None:
        if self.unclosed is not None and self.unclosed < at:
            raise Refusal(
                "ERR-BACKLOG-004",
                f"A code fence or comment at line {self.unclosed + 1} of {BACKLOG} is never closed.",
                "Close it, and try again.",
            )
        text = "".join(block)
        if not at:
            self.lines[:1] = [text + "".join(self.lines[:1])]
            return
        before = self.lines[at - 1]
        ended = not before or before.endswith(("\n", "\r"))
        self.lines[at - 1] = before + ("" if ended else self.newline) + text
