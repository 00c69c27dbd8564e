"""`draft.md`: what was asked for. A ticket's text sits in a marked block; everything else is the user's."""

import re

from isdlc.project.files import read_exact, read_text, write_atomic
from isdlc.project.layout import DRAFT, Project
from isdlc.project.managed import digest
from isdlc.project.text import inline

_BLOCK = r"(?ms)^<!-- isdlc:ticket (\w+) -->\r?\n(.*?)^<!-- /isdlc:ticket -->(?:\r?\n|\Z)"


def new_draft(title: str, text: str, ticket: str = "") -> str:
    parts = [f"# {inline(title)}\n", ticket and _block(ticket), text.strip() and f"{text.strip()}\n"]
    return "\n".join(filter(None, parts))


def read_draft(project: Project, slug: str) -> str:
    """Its text, without our markers."""
    path = project.item_dir(slug) / DRAFT
    return re.sub(_BLOCK, r"\2", read_text(path)) if path.exists() else ""


class Draft:
    def __init__(self, project: Project, slug: str) -> None:
        self._path = project.item_dir(slug) / DRAFT
        self.text = self._saved = read_exact(self._path) if self._path.exists() else ""

    def add_note(self, note: str) -> None:
        if note.strip() not in self.text.replace("\r\n", "\n"):
            self._append(f"{note.strip()}\n")

    def replace_notes(self, title: str, body: str) -> None:
        ticket = re.search(_BLOCK, self.text)
        self.text = new_draft(title, "")
        for part in filter(None, [ticket and ticket[0], body.strip() and f"{body.strip()}\n"]):
            self._append(part)

    def retitle(self, old: str, new: str) -> None:
        self.text = re.sub(rf"\A(\ufeff?# ){re.escape(inline(old))}(?=\r?\n)", lambda m: m[1] + inline(new), self.text)

    def set_ticket(self, ticket: str) -> None:
        found = re.search(_BLOCK, self.text)
        if not found:
            self._append(_block(ticket))
        elif found[1] != digest(ticket):
            # A block that the user has typed in has become their note.
            kept = "" if found[1] == digest(found[2]) else f"\n{found[2]}"
            self.text = self.text[: found.start()] + _block(ticket) + kept + self.text[found.end() :]

    def save(self) -> bool:
        if changed := self.text != self._saved:
            write_atomic(self._path, self.text)
        return changed

    def _append(self, text: str) -> None:
        gap = "\n" if self.text.endswith("\n") else "\n\n" if self.text else ""
        self.text += (gap + text).replace("\n", "\r\n") if "\r\n" in self.text and "\r" not in text else gap + text


def _block(ticket: str) -> str:
    return f"<!-- isdlc:ticket {digest(ticket)} -->\n{ticket}\n<!-- /isdlc:ticket -->\n"
