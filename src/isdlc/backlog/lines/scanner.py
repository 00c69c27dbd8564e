"""Finds the items and headings of BACKLOG.md by CommonMark's block rules, keeping every byte.

A full Markdown parser is some thirty times slower and forgets columns; the tests use one as the oracle.
"""

import io
import re

from isdlc.backlog.lines.entry import AS_WRITTEN, CHECKBOX, Entry
from isdlc.project.errors import Refusal
from isdlc.project.layout import BACKLOG

_BLOCK_START = re.compile(
    r"(?P<rule>(?:-[ \t]*){3,}$|(?:\*[ \t]*){3,}$|(?:_[ \t]*){3,}$)"
    r"|(?P<bullet>(?P<sign>[-*+]|\d{1,9}[.)])(?:[ \t]+|$))"
    r"|(?P<heading>#{1,6})(?:[ \t]+|$)"
    r"|(?P<fence>`{3,}(?=[^`]*$)|~{3,})"
    r"|(?P<comment><!--)"
    r"|(?P<quote>>)"
    r"|(?P<conflict><{7}(?: |$))"
)
DEEPEST = 50


class Section:
    """A heading, and what stands under it before the next heading of any level."""

    __slots__ = ("bullet", "end", "level", "line", "list_end", "title")

    def __init__(self, line: int, level: int, title: str) -> None:
        self.line = line
        self.level = level
        self.title = title
        self.end = line + 1  # past its last line that is not blank
        self.list_end: int | None = None  # past its last list
        self.bullet = "- "  # as its last list is written


class Scan:
    def __init__(self, text: str) -> None:
        self.bom = "\ufeff" if text.startswith("\ufeff") else ""
        self.lines = io.StringIO(text[len(self.bom) :], newline="").readlines()
        self.entries: list[Entry] = []
        self.sections = [Section(-1, 0, "")]
        self.unread = 0  # bullets and table rows that are not items
        self.unclosed: int | None = None  # the line of a fence or comment that runs to the end
        self._open: list[tuple[int, Entry | None]] = []  # list items, by the column of their content
        self._closer: str | None = None  # what ends the fence or comment that we are in
        self._paragraph = False
        self._lazy_only = False  # the paragraph is in a block quote
        self._empty_item = False
        run: list[Entry] = []  # of lines exactly as we write them
        for index, line in enumerate(self.lines):
            if not self._closer and (ours := AS_WRITTEN.fullmatch(line)):
                run.append(Entry(index, ours.start(2), *ours.groups()))
                continue
            if run:
                self._take(run)
                run = []
            self._read(index, line.rstrip(" \t\r\n"))
        if run:
            self._take(run)
        self._close_to(0)

    def _take(self, run: list[Entry]) -> None:
        """A `- ` at the margin always begins a new item of the outermost list, so only the last one stays open."""
        self._close_to(0)
        self._open.append((2, run[-1]))
        self.entries += run
        section = self.sections[-1]
        section.end = section.list_end = run[-1].end
        section.bullet = "- "
        self._paragraph, self._lazy_only, self._empty_item = True, False, False

    def _read(self, index: int, line: str) -> None:
        if not line:
            if self._empty_item:
                self._close_to(len(self._open) - 1)
            self._paragraph = self._empty_item = False
            return
        self._empty_item = False
        body = line.lstrip(" \t")
        offset = len(line) - len(body)
        indent = len(line[:offset].expandtabs(4))
        depth = 0
        while depth < len(self._open) and self._open[depth][0] <= indent:
            depth += 1
        extra = indent - (self._open[depth - 1][0] if depth else 0)
        if self._closer and depth == len(self._open):
            self._read_verbatim(body, extra, self._closer)
        else:
            self._closer = None
            self._read_block(index, line, offset, depth, extra)
        section = self.sections[-1]
        section.end = index + 1
        if self._open:
            section.list_end = index + 1

    def _read_verbatim(self, body: str, extra: int, closer: str) -> None:
        if closer in body if closer == "-->" else extra < 4 and body.startswith(closer) and len({*body}) == 1:
            self._closer = self.unclosed = None

    def _read_block(self, index: int, line: str, offset: int, depth: int, extra: int) -> None:
        start = _BLOCK_START.match(line, offset) if extra < 4 else None
        if self._paragraph:
            if depth == len(self._open) and not self._lazy_only and extra < 4:
                if self._underlines(index, line[offset:]):
                    return
                # Only a bullet with text, or a list from 1, can interrupt a paragraph.
                if start and start["sign"] and (start.end() == len(line) or _counts_from_other(start["sign"])):
                    start = None
            if not start:
                self.unread += not depth and line[offset] == "|"
                return
        self._close_to(depth)
        self._paragraph = self._lazy_only = False
        if extra >= 4:
            return
        while start and start.lastgroup == "bullet":
            offset = start.end()
            if not self._open_item(index, line, start):
                return
            start = _BLOCK_START.match(line, offset)
        if start:
            self._start_leaf(index, line, start)
        else:
            self._paragraph = True

    def _open_item(self, index: int, line: str, bullet: re.Match[str]) -> bool:
        """Begin a list item, and say whether the rest of its line is still to be read."""
        if len(self._open) == DEEPEST:
            raise _unreadable(f"nests lists over {DEEPEST} deep at line {index + 1}", "Flatten them")
        sign_end = len(line[: bullet.end("sign")].expandtabs(4))
        content = len(line[: bullet.end()].expandtabs(4))
        self._empty_item = bullet.end() == len(line)
        if self._empty_item or content - sign_end > 4:
            self._open.append((sign_end + 1, None))
            return False
        entry = None
        if checkbox := CHECKBOX.match(line, bullet.end()):
            under_item = any(parent for _, parent in self._open)
            entry = Entry.parse(index, checkbox)
            entry.nested = under_item
            if under_item and not (entry.label or entry.folder):
                entry = None  # a checklist in an item's notes
            else:
                self.entries.append(entry)
        if not self._open:
            self.unread += not checkbox
            self.sections[-1].bullet = line[: bullet.end()] if len(bullet["sign"]) == 1 else "- "
        self._open.append((content, entry))
        return True

    def _start_leaf(self, index: int, line: str, start: re.Match[str]) -> None:
        kind = start.lastgroup
        if kind == "conflict":
            raise _unreadable(f"has merge conflict markers at line {index + 1}", "Resolve the conflict")
        if kind == "heading" and not self._open:
            self.sections.append(Section(index, len(start["heading"]), line[start.end() :]))
        elif kind == "quote":
            self._paragraph = self._lazy_only = start.end() < len(line)
        elif kind == "fence" or (kind == "comment" and "-->" not in line[start.start() + 2 :]):
            self._closer = start["fence"] or "-->"
            self.unclosed = None if self._open else index

    def _underlines(self, index: int, body: str) -> bool:
        if body.strip("=") and body.strip("-"):
            return False
        self._paragraph = False
        if not self._open:
            above = self.sections[-1]
            above.end = max(above.line + 1, index - 1)
            self.sections.append(Section(index - 1, 1 if body[0] == "=" else 2, self.lines[index - 1].strip()))
        return True

    def _close_to(self, depth: int) -> None:
        while len(self._open) > depth:
            if entry := self._open.pop()[1]:
                entry.end = self.sections[-1].end


def _counts_from_other(sign: str) -> bool:
    return len(sign) > 1 and int(sign[:-1]) != 1


def _unreadable(cause: str, remedy: str) -> Refusal:
    return Refusal("ERR-RESOLVE-003", f"{BACKLOG} {cause}.", f"{remedy}, and try again.")
