"""Tells tests from code in a build's trees, and makes trees with the one from here and the other from there."""

from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from posixpath import basename

from pathspec import GitIgnoreSpec

from isdlc.gates.record import Checkpoints
from isdlc.gates.sources import inline
from isdlc.gates.trees.paths import BESIDE_TESTS, TEST_PATTERNS, holding_inline_tests
from isdlc.gates.trees.runner_settings import Purpose, is_settings, steering_part
from isdlc.gates.trees.tree import Trees
from isdlc.project.config import Config


class Versions:
    def __init__(self, root: Path, settings: Config, checkpoints: Checkpoints, tree: str) -> None:
        self.settings = settings
        self.checkpoints = checkpoints
        self.trees = Trees(root)
        self.tree = tree
        self._sources: dict[tuple[str, str], str | None] = {}
        self._inline = holding_inline_tests(settings)

    def changes_since(self, tree: str) -> dict[str, str]:
        return self.trees.changes(tree, self.tree)

    def source(self, tree: str, path: str) -> str | None:
        if (tree, path) not in self._sources:
            self._sources[tree, path] = self.trees.read(tree, path)
        return self._sources[tree, path]

    def is_test(self, path: str) -> bool:
        return self._test_files.match_file(path)

    def code_changed(self, checkpoint: str) -> list[str]:
        """Changes that could be the implementation."""
        return [
            path
            for path in self.changes_since(checkpoint)
            if not (self.is_test(path) or _is_among(path, BESIDE_TESTS))
            and not (_is_among(path, self._inline) and inline.same_code(path, *self._pair(checkpoint, path)))
        ]

    def inline_tests_changed(self, checkpoint: str) -> list[str]:
        return [
            path
            for path, status in self.changes_since(checkpoint).items()
            if status == "M" and _is_among(path, self._inline) and not self.is_test(path)
            if len({repr(inline.tests_in(path, text)) for text in self._pair(checkpoint, path)}) > 1
        ]

    def settings_changed(self, checkpoint: str, purpose: Purpose = "tests") -> list[str]:
        def differs(path: str) -> bool:
            before, after = (steering_part(path, text, purpose) for text in self._pair(checkpoint, path))
            return before != after

        return [path for path in self.changes_since(checkpoint) if is_settings(path, purpose) and differs(path)]

    @cached_property
    def tests_on_old_code(self) -> str:
        base = self.checkpoints.base
        code = self.code_changed(base)
        mixed = [path for path in self.inline_tests_changed(base) if path in code]
        grafts = {path: inline.graft(path, *self._pair(base, path)) for path in mixed}
        return self.trees.restore(self.tree, base, code, grafts)

    def with_tests_of(self, checkpoint: str, files: Collection[str], mixed: Collection[str]) -> str:
        grafts = {path: inline.graft(path, *self._pair(checkpoint, path)[::-1]) for path in mixed}
        return self.trees.restore(self.tree, checkpoint, files, grafts)

    def _pair(self, checkpoint: str, path: str) -> tuple[str | None, str | None]:
        return self.source(checkpoint, path), self.source(self.tree, path)

    @cached_property
    def _test_files(self) -> GitIgnoreSpec:
        return test_files(self.settings)


def test_files(settings: Config) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines([*TEST_PATTERNS, *settings.tests.paths])


def is_beside_tests(settings: Config, path: str) -> bool:
    """Whether a phase that writes only tests may have reason to edit this file."""
    if test_files(settings).match_file(path):
        return True
    return _is_among(path, [*BESIDE_TESTS, *holding_inline_tests(settings)]) and not path.endswith(
        (".md", ".rst", ".adoc")
    )


def _is_among(path: str, patterns: Collection[str]) -> bool:
    return any(fnmatchcase(basename(path), pattern) for pattern in patterns)
