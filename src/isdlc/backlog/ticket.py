"""A tracker's ticket, and how it is laid over an item without disturbing what the user wrote."""

from typing import NamedTuple

from isdlc.backlog.meta import Meta
from isdlc.project.text import quoted


class Ticket(NamedTuple):
    source: str
    id: str
    title: str = ""  # empty until it has been fetched
    url: str = ""
    body: str = ""
    labels: tuple[str, ...] = ()
    type: str = ""
    closed: bool = False

    def quotation(self) -> str:
        if not self.title:
            return ""
        return f"From {self.id}, {self.url}\n\n" + quoted(f"{self.title}\n\n{self.body}")

    def record(self, meta: Meta) -> None:
        meta.data |= {"source": self.source, "source_id": meta.data.get("source_id") or self.id}
        if self.url:
            meta.data["source_url"] = self.url
        if self.title:
            theirs = Meta(meta.table("ticket")).strings("labels")
            mine = [label for label in meta.strings("labels") if label not in theirs]
            meta.data["labels"] = list(dict.fromkeys([*mine, *self.labels]))
            meta.merge("ticket", title=self.title, labels=list(self.labels), type=self.type, closed=self.closed)
