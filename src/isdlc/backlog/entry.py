"""One item's line in BACKLOG.md."""

import re

from isdlc.project.layout import ITEMS
from isdlc.project.text import inline

MARKERS = {"raw": " ", "partial": "~", "analyzed": "A", "done": "x"}
_STATUSES = {marker.lower(): status for status, marker in MARKERS.items()}

CHECKBOX = re.compile(r"(?:~~)?(?:(\d{1,9}\.\d{1,9}|#\d+[a-z]?)\.?[ \t]+)?\[([^\d\]]?)\][ \t]+(?=\S)")
_LINK = re.compile(rf"(?<!\\)\[[^\[\]]*(?<!\\)\]\(<?(?:\./|/)?{ITEMS}/([^/\\()<>.][^/\\()<>]*)[^()]*\)", re.IGNORECASE)
_TRACKER_TAG = r"\s?\[(?i:github|jira): ?([\w#-]+)\]"
_LEADING_TICKET = r"#(\d+[a-z]?):?\s+"


class Entry:
    """`- 3.2 [ ] Title -> [requirements](docs/requirements/SLUG/)`, or any looser form of it."""

    __slots__ = ("column", "end", "folder", "label", "line", "marker", "nested", "text")

    def __init__(self, line: int, checkbox: re.Match[str], nested: bool) -> None:
        self.line = line
        self.end = line + 1  # past its notes
        self.column = checkbox.start(2)
        self.nested = nested
        self.label: str | None = checkbox[1]
        self.marker: str = checkbox[2]
        self.text = checkbox.string[checkbox.end() :]
        self.folder: str | None = None
        if link := _LINK.search(self.text):
            self.folder = link[1]
            before = self.text[: link.start()].rstrip().removesuffix("->").removesuffix("→").rstrip()
            self.text = before or link[0][1 : link[0].index("]")]

    @property
    def number(self) -> str | None:
        return self.label if self.label and self.label[0] != "#" else None

    @property
    def status(self) -> str:
        return _STATUSES.get(self.marker.lower(), "raw")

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
