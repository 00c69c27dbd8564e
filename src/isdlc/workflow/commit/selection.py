"""Which of the checkout's changes are the work. Whatever is not stays on disk, untested and uncommitted."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from isdlc.gates.blocker import Blocker
from isdlc.gates.private import PRIVATE, needs_a_person, why_private
from isdlc.gates.subject import Subject
from isdlc.project import git
from isdlc.project.kinds import is_source
from isdlc.project.layout import is_own_document
from isdlc.project.set_up import is_installed
from isdlc.project.stamps import content_digest
from isdlc.project.text import some
from isdlc.project.trees import Trees
from isdlc.project.uncommitted import Index, Uncommitted, read_index, uncommitted_in
from isdlc.runners.files import DOCUMENTS, TestFiles, beside_tests, holding_inline_tests, is_among, is_by_product
from isdlc.workflow.build import Build
from isdlc.workflow.commit.record import Record

COMMITTED = "file-committed"
# Why a file is left out. The first three are no news to anyone, and no reply repeats them.
NOT_WRITTEN_BY_ANYONE = "a tool wrote it"
SET_UP = "it is part of the set-up"
THERE_BEFORE = "it was there, untracked, before the build"
UNNAMED = "the record does not name it"
OUT_OF_PHASE = "it was edited in a phase that edits no such file, so it may be the user's"
OVERLOOKED = "git is told to overlook its edits (assume-unchanged or skip-worktree)"
_IGNORED_BEFORE = "git ignored it when the build began"


class Selection(NamedTuple):
    tree: str
    documents: list[str]  # the uncommitted ones of the item's own
    excluded: dict[str, str]  # every path that differs from the tree, and why
    blockers: list[Blocker]
    record: Record
    submodules: list[str]

    @property
    def left_out(self) -> dict[str, str]:
        """What has appeared or changed during the build, and so was not there for the baseline."""
        quiet = (NOT_WRITTEN_BY_ANYONE, SET_UP, THERE_BEFORE)
        return {path: why for path, why in self.excluded.items() if why not in quiet}

    @property
    def code_left_out(self) -> list[str]:
        return [path for path in self.left_out if not is_own_document(path)]

    def describe(self) -> str:
        by_reason: dict[str, list[str]] = {}
        for path, why in self.left_out.items():
            by_reason.setdefault(why, []).append(path)
        groups = "; ".join(f"{some(paths, 20)} ({why})" for why, paths in by_reason.items())
        return groups and f"Left on disk, and out of the tests and the commit: {groups}."


def select(build: Build, subject: Subject, now: Uncommitted) -> Selection:
    return _Selector(build, subject, now).select()


class _Selector:
    def __init__(self, build: Build, subject: Subject, now: Uncommitted) -> None:
        self._build = build
        self._marks = build.checkpoints
        self._root = subject.project.root
        self._now = now
        self._record = Record(subject, build.workflow)
        self._trees = Trees(self._root)
        self._test_files = TestFiles(build.settings.tests.paths)
        self._left_alone = set(self._marks.left_alone)
        self._committed = self._trees.changes(self._marks.start, self._trees.of_commit("HEAD"))
        self._blockers: list[Blocker] = []

    def select(self) -> Selection:
        paths = [path for path in dict.fromkeys([*self._now.paths, *self._committed]) if not is_own_document(path)]
        excluded = {path: why for path in paths if (why := self._why_not(path))}
        taken = (set(paths) - excluded.keys()).intersection(self._now.paths)
        tree = self._trees.snapshot(self._now, taken)
        tree = self._trees.restore(tree, self._marks.start, excluded.keys() & self._committed.keys())
        index = read_index(self._root)
        excluded |= dict.fromkeys(self._edited_unseen(index, tree), OVERLOOKED)
        documents = []
        in_folder = uncommitted_in(self._root, self._record.folder)
        for path in in_folder.paths:
            is_new = path in in_folder.untracked or "A" in in_folder.changed[path]
            if why := self._why_not_document(path, is_new):
                excluded[path] = why
            else:
                documents.append(path)
        return Selection(tree, documents, excluded, self._blockers, self._record, index.submodules)

    def _why_not(self, path: str) -> str | None:
        if self._marks.waives(PRIVATE, path) or self._marks.waives(COMMITTED, path):
            return None
        if is_installed(self._root, path, self._marks.start):
            return SET_UP
        if path in self._committed and not self._build.has_own_branch:
            return self._why_private(path)  # on a shared branch, what is committed may be anyone's, and stays
        if self._is_new(path):
            return self._why_not_added(path)
        return self._why_not_edited(path)

    def _is_new(self, path: str) -> bool:
        if path in self._committed:
            return self._committed[path] == "A"
        return "A" in self._now.changed.get(path, "A")

    def _why_not_added(self, path: str) -> str | None:
        is_named = self._record.names(path)
        if is_by_product(path) and not is_named:
            return NOT_WRITTEN_BY_ANYONE
        if path in self._left_alone:
            return self._held_back(path, THERE_BEFORE)
        if path in self._marks.ignored or path.startswith(self._ignored_folders):
            return self._held_back(path, _IGNORED_BEFORE)
        is_nested_repository = path.endswith("/")
        if is_nested_repository or not (self._record.covers(path) or path in self._test_files or self._was_moved(path)):
            return UNNAMED
        return self._why_private(path)

    def _why_not_edited(self, path: str) -> str | None:
        as_tests_left_it = self._marks.rewritten.get(path)
        if as_tests_left_it and as_tests_left_it == content_digest(self._root / path):
            return NOT_WRITTEN_BY_ANYONE
        if not self._record.covers(path) and (path in self._left_alone or self._is_out_of_phase(path)):
            # The tests may have been run by hand, and have rewritten it again.
            return NOT_WRITTEN_BY_ANYONE if as_tests_left_it else OUT_OF_PHASE
        return self._why_private(path)

    def _is_out_of_phase(self, path: str) -> bool:
        """Whether the phase in hand could not have made this edit, and no phase before it did."""
        build, phase = self._build, self._build.phase
        if path in self._committed or path not in self._now.changed:
            return False
        if "review" in phase.checks and build.reviewed_tree:
            return path not in self._trees.changes(self._marks.start, build.reviewed_tree)
        so_far = {earlier.writes for earlier in build.phases[: build.position + 1]}
        if "code" in so_far or ("tests" in so_far and self._goes_with_tests(path)):
            return False
        # With no plan to go by, an edit to the source may be the implementation, which the gate refuses this early.
        return self._record.has_plan or not is_source(path) or path in self._test_files

    def _goes_with_tests(self, path: str) -> bool:
        """Whether a phase that writes only tests may have reason to edit this file."""
        beside = [*beside_tests(), *holding_inline_tests(self._build.settings.all_suites)]
        return path in self._test_files or (is_among(path, beside) and not is_among(path, DOCUMENTS))

    def _why_not_document(self, path: str, is_new: bool) -> str | None:
        if self._marks.waives(PRIVATE, path):
            return None
        if is_new and not self._record.is_document(path):
            return NOT_WRITTEN_BY_ANYONE if is_by_product(path) else UNNAMED
        why = why_private(self._root, path, False, lambda: git.stored_text(self._root, f"HEAD:./{path}") or "")
        if why:
            self._blockers.append(needs_a_person(path, why, "If that is your text, word it without the secret."))
        return why

    def _why_private(self, path: str) -> str | None:
        why = why_private(
            self._root, path, path in self._test_files, lambda: self._trees.read(self._marks.start, path) or ""
        )
        return why and self._held_back(path, why)

    def _held_back(self, path: str, why: str) -> str:
        """The work is not whole without a file that its record names, so that one stops the build."""
        if self._record.names(path):
            other_way = "Have the work do without that, as by reading a secret from the environment."
            self._blockers.append(needs_a_person(path, why, other_way))
        return why

    @cached_property
    def _ignored_folders(self) -> tuple[str, ...]:
        return tuple(path for path in self._marks.ignored if path.endswith("/"))

    def _was_moved(self, path: str) -> bool:
        """A tracked file under another name is not a new one, and leaving it out would delete it."""
        file = self._root / path
        if not (self._deleted and file.is_file() and file.stat().st_size in self._deleted.values()):
            return False
        return git.git(self._root, "hash-object", "--", path) in self._deleted

    @cached_property
    def _deleted(self) -> dict[str, int]:
        """The blob of each file that is gone, with its size."""
        gone = [path for path, status in (self._committed | self._now.changed).items() if "D" in status]
        names = "".join(f"{self._marks.start}:{self._trees.prefix}{path}\n" for path in gone if "\n" not in path)
        answers = (
            git.git(self._root, "cat-file", "--batch-check=%(objectname) %(objectsize)", stdin=names) if gone else ""
        )
        found = (line.rpartition(" ") for line in answers.splitlines())
        return {blob: int(size) for blob, _, size in found if size.isdigit() and int(size)}

    def _edited_unseen(self, index: Index, tree: str) -> list[str]:
        """An edit from before the build is the user's local setting, which the tests keep unless the work uses it."""
        present = [path for path in index.overlooked if (self._root / path).is_file()]
        spoken_of = self._trees.added_words(self._marks.base, tree) if present else set()
        suspects = [
            path
            for path in present
            if (self._root / path).stat().st_mtime > self._marks.started_at or Path(path).stem in spoken_of
        ]
        return [path for path in suspects if git.git(self._root, "hash-object", "--", path) != index.overlooked[path]]
