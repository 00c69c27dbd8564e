"""Putting our files and blocks into a project, and taking them out, without ever losing a user's edit."""

from contextlib import suppress
from typing import NamedTuple

from isdlc.project import managed
from isdlc.project.files import read_exact, write_atomic
from isdlc.project.layout import Project


class Piece(NamedTuple):
    path: str
    content: str
    is_block: bool = False  # a part of a file that is the user's

    def present(self, project: Project) -> str | None:
        file = project.root / self.path
        return read_exact(file) if file.exists() else None

    def is_edited(self, project: Project) -> bool:
        text = self.present(project)
        return text is not None and (
            managed.block_was_edited(text) if self.is_block else not managed.is_untouched(text)
        )

    def wanted(self, project: Project) -> str | None:
        """The file's new text, or None if it is to stay as it is."""
        text = self.present(project) or ""
        comment = "# " if self.path.endswith(".gitignore") else ""
        new = managed.with_block(text, self.content, comment) if self.is_block else managed.stamped(self.content)
        return None if self.is_edited(project) or new.split() == text.split() else new


def edit_notes(project: Project, pieces: list[Piece]) -> list[str]:
    return [f"{piece.path} has your edits, so it was left as it is." for piece in pieces if piece.is_edited(project)]


def place(project: Project, pieces: list[Piece]) -> list[str]:
    written = []
    for piece in pieces:
        if text := piece.wanted(project):
            write_atomic(project.root / piece.path, text)
            written.append(piece.path)
    return written


def remove(project: Project, pieces: list[Piece]) -> list[str]:
    removed = []
    for piece in pieces:
        file, text = project.root / piece.path, piece.present(project)
        rest = managed.without_block(text or "") if piece.is_block else ""
        if text is None or rest == text or piece.is_edited(project):
            continue
        removed.append(piece.path)
        if rest or file.is_symlink():
            write_atomic(file, rest)
            continue
        file.unlink()
        with suppress(OSError):  # only folders that are now empty
            for folder in file.parents[: piece.path.count("/")]:
                folder.rmdir()
    return removed
