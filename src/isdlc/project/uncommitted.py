"""How a checkout differs from its commit, outside the items' folders. It can be asked for before it is needed."""

from pathlib import Path
from typing import NamedTuple

from isdlc.project import git
from isdlc.project.layout import ITEMS
from isdlc.project.worktrees import prefix_of

_STATUS = ("status", "--porcelain=v2", "--branch", "--no-ahead-behind", "-z", "--no-renames", "--untracked-files=no")
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10}  # by the kind of line


class Uncommitted(NamedTuple):
    head: list[str]  # git's lines for the commit and the branch
    changed: dict[str, str]  # path -> git's line for it
    untracked: list[str]

    def is_on(self, branch: str) -> bool:
        return f"# branch.head {branch}" in self.head

    @property
    def has_edited_submodule(self) -> bool:
        return any(line.split(" ")[2][0] == "S" for line in self.changed.values())


class Enquiry:
    def __init__(self, root: Path) -> None:
        self._prefix = prefix_of(root)
        past_items = f":(glob,exclude){ITEMS}/*/**"
        self._status = git.ask_ahead(root, "--no-optional-locks", *_STATUS, "--", ".", past_items)
        self._untracked = git.ask_ahead(root, "ls-files", "-z", *git.untracked_options(root))

    def answer(self) -> Uncommitted | None:
        status, untracked = self._status(), self._untracked()
        if status is None or untracked is None:
            return None
        lines = git.split(status)
        head = [line for line in lines if line[0] == "#"]
        changed = {
            line.split(" ", _FIELDS_BEFORE_PATH[line[0]])[-1].removeprefix(self._prefix): line
            for line in lines[len(head) :]
        }
        return Uncommitted(head, changed, git.split(untracked))
