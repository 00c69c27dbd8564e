"""What every tracker does."""

from collections.abc import Iterator
from typing import Protocol

from isdlc.backlog.ticket import Ticket
from isdlc.backlog.titles import LONGEST
from isdlc.project.text import clip, one_line

UNREACHABLE = "ERR-TRACKER-001"  # nothing is known about the ticket
MISSING = "ERR-TRACKER-002"  # the tracker says that there is no such ticket
MOST_PAGES = 1000


class Tracker(Protocol):
    def fetch(self, ticket_id: str) -> Ticket: ...

    def search(self, query: str) -> Iterator[Ticket]: ...

    def close(self, ticket: Ticket, status: str) -> None: ...


def plain_title(text: str) -> str:
    return clip(one_line(text).strip(), LONGEST) or "Untitled ticket"
