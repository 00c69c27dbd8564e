"""One item's line in BACKLOG.md."""

import re

from isdlc.project.layout import ITEMS
from isdlc.project.text import inline

MARKERS = {"raw": " ", "partial": "~", "analyzed": "A", "done": "x"}
_STATUSES = {typed: status for status, marker in MARKERS.items() for typed in (marker.lower(), marker.upper())}

CHECKBOX = re.compile(r"(?:~~)?(?:(\d{1,9}\.\d{1,9}|#\d+[a-z]?)\.?[ \t]+)?\[([^\d\]]?)\][ \t]+(?=\S)")
# A line exactly as we write it, which most are. It is read in one step; a property test holds the two ways equal.
AS_WRITTEN = re.compile(
    rf"- ([0-9]{{1,9}}\.[0-9]{{1,9}}) \[([ ~Ax])\] ([^\[\s][^\[]*)(?<=\S)"
    rf" -> \[requirements\]\({ITEMS}/([a-z0-9-]+)/\)\s*"
)
_LINK = re.compile(rf"(?<!\\)\[[^\[\]]*(?<!\\)\]\(<?(?:\./|/)?{ITEMS}/([^/\\()<>.][^/\\()<>]*)[^()]*\)", re.IGNORECASE)
_NAMED_FOLDER = re.compile(r"(?<=→ )`((?:REQ|BUG)-[\w-]+)/`")  # as the Node iSDLC once wrote it
_TRACKER_TAG = r"\s?\[(?i:github|jira): ?([\w#-]+)\]"
_LEADING_TICKET = r"#(\d+[a-z]?):?\s+"


class Entry:
    """`- 3.2 [ ] Title -> [requirements](docs/requirements/SLUG/)`, or any looser form of it."""

    __slots__ = ("column", "end", "folder", "label", "line", "marker", "nested", "text")

    def __init__(self, line: int, column: int, label: str | None, marker: str, text: str, folder: str | None) -> None:
        self.line = line
        self.end = line + 1  # past its notes
        self.column = column  # of its marker
        self.nested = False
        self.label = label
        self.marker = marker
        self.text = text
        self.folder = folder

    @classmethod
    def parse(cls, line: int, checkbox: re.Match[str]) -> "Entry":
        text, folder = checkbox.string[checkbox.end() :], None
        if link := _LINK.search(text) or ("`" in text and _NAMED_FOLDER.search(text)):
            before = text[: link.start()].rstrip().removesuffix("->").removesuffix("→").rstrip()
            text, folder = before or link[0][1:].partition("]")[0], link[1]
        return cls(line, checkbox.start(2), checkbox[1], checkbox[2], text, folder)

    @property
    def number(self) -> str | None:
        return self.label if self.label and self.label[0] != "#" else None

    @property
    def status(self) -> str:
        return _STATUSES.get(self.marker, "raw")

    @property
    def ticket(self) -> str | None:
        if self.label and self.label[0] == "#":
            return f"GH-{self.label[1:]}"
        if self.number and self.folder:
            return None  # we wrote it, so its text is only a title
        if found := re.match(_LEADING_TICKET, self.text):
            return f"GH-{found[1]}"
        tag = re.search(_TRACKER_TAG, self.text)
        return tag[1].replace("#", "GH-") if tag else None

    @property
    def title(self) -> str:
        if not self.ticket:
            return self.text
        return re.sub(f"^{_LEADING_TICKET}|{_TRACKER_TAG}", "", self.text) or self.text


def link_to(slug: str) -> str:
    return f" -> [requirements]({ITEMS}/{slug}/)"


def entry_text(number: str, status: str, title: str, slug: str) -> str:
    """What follows the bullet."""
    return f"{number} [{MARKERS[status]}] {inline(title)}{link_to(slug)}"
