"""What a gate looks at, and what it finds along the way."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from isdlc.gates.artifacts.markdown import Block, parse, says_something
from isdlc.gates.blocker import Blocker
from isdlc.gates.record import Hint
from isdlc.project.constitution import Article
from isdlc.project.errors import Refusal
from isdlc.project.files import MEGABYTE, read_text
from isdlc.project.layout import ITEMS, Project
from isdlc.project.text import uncoloured

if TYPE_CHECKING:
    from isdlc.gates.work import Work


class Unreadable(Exception):
    """An artifact is in no state to be checked further."""

    def __init__(self, blocker: Blocker) -> None:
        self.blocker = blocker


class Subject:
    def __init__(
        self,
        project: Project,
        slug: str,
        placeholders: Iterable[str],
        work: "Work | None" = None,
        checks: Collection[str] = (),
        articles: Sequence[Article] = (),
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        self.project = project
        self.slug = slug
        self.folder = project.item_dir(slug)
        self.work = work
        self.changed_set_up: list[str] = []  # files of settings and rules, which are in no tree of the work
        self.how_to_name = "name it in the plan"  # so that a new file is committed
        self.articles = articles
        self._checks = checks
        self._aliases = aliases or {}
        self.attention: list[str] = []  # passes, but a person should know
        self.facts: list[str] = []  # those notes that follow from the trees alone, and so hold on any machine
        self.hints: list[Hint] = []
        self.strength = ""  # how many planted faults the new tests caught, as a sentence
        self.measured: dict[str, str] = {}
        self._placeholders = placeholders
        self._blocks: dict[str, list[Block]] = {}

    @cached_property
    def _blanks(self) -> list[str]:
        return list(self._placeholders)

    @property
    def code(self) -> "Work":
        if not self.work:
            raise Refusal("ERR-CONFIG-002", "A check of the code is set on an analysis phase.", "Move it.")
        return self.work

    def has(self, check: str) -> bool:
        """Whether the workflow has this check in any phase."""
        return check in self._checks

    def path(self, name: str) -> str:
        return f"{ITEMS}/{self.slug}/{self._aliases.get(name, name)}"

    def note(self, text: str) -> None:
        if text not in self.attention:
            self.attention.append(text)

    def note_fact(self, text: str) -> None:
        """`verify` looks for these very words in stored evidence, so they never change."""
        self.note(text)
        self.facts.append(text)

    def text(self, name: str) -> str:
        path, file = self.path(name), self.folder / self._aliases.get(name, name)
        if not file.is_file():
            raise Unreadable(Blocker("artifact-missing", f"{path} does not exist.", "Write it as the brief shows."))
        try:
            text = uncoloured(read_text(file, MEGABYTE))
        except Refusal as refusal:
            raise Unreadable(Blocker("artifact-unreadable", refusal.message, refusal.fix)) from None
        if not says_something(text):
            raise Unreadable(Blocker("artifact-empty", f"{path} is empty.", "Write it as the brief shows."))
        if left := next((mark for mark in self._blanks if mark in text), None):
            message = f"{path} still has the template's {left}."
            raise Unreadable(Blocker("artifact-template", message, "Replace every placeholder."))
        return text

    def blocks(self, name: str) -> list[Block]:
        if name not in self._blocks:
            self._blocks[name] = parse(self.text(name))
        return self._blocks[name]

    def malformed(self, name: str, fault: str, fix: str) -> Blocker:
        return Blocker("artifact-incomplete", f"{self.path(name)} {fault}.", fix)
