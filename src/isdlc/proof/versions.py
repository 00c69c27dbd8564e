"""Tells tests from code in a change, and makes trees with the one from here and the other from there."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from posixpath import basename, dirname, normpath

from isdlc.project.kinds import is_manifest, is_source
from isdlc.project.trees import Trees
from isdlc.proof import inline
from isdlc.proof.model import Policy
from isdlc.proof.side_effects import differs_in_side_effects
from isdlc.proof.source import Definition, find_test, only_adds_tests
from isdlc.runners.files import (
    DOCUMENTS,
    TestFiles,
    beside_tests,
    holding_inline_tests,
    is_among,
    settings_files,
    steering_part,
)
from isdlc.runners.results import TestId
from isdlc.runners.table import runner_of

SHARED_BY_TESTS = r"(?:^|/)(?:conftest\.py|__init__\.py)$|__mocks__/"
_SCRIPT = r"(?:^|&&|;|\|)\s*(?:\w+=\S+ )*(?:\S*(?:\b(?:ba|z)?sh|python[\d.]*|node|ruby|perl) +)?([\w./-]+)"
_HELPER = r"(?:^|/)(?:testing|test[-_]?(?:utils?|helpers?|support|kit))(?:/|\.\w+$)"
_MOST_DATA_FILES = 50


class Versions:
    def __init__(self, trees: Trees, policy: Policy, base: str, head: str) -> None:
        self.trees = trees
        self.base = base
        self.head = head
        self.test_files = TestFiles(policy.test_paths)
        self._suites = policy.suites
        self._scripts = {script for suite in policy.suites for script in scripts_in(suite.command, suite.folder)}

    @cached_property
    def _inline(self) -> list[str]:
        names = [name for name in settings_files() if "*" not in name and "lock" not in name]
        paths = {f"{suite.folder}/{name}".lstrip("/") for suite in self._suites for name in names}
        present = paths.intersection(self.trees.files(self.base))
        return holding_inline_tests(self._suites, " ".join(self.trees.read(self.base, path) or "" for path in present))

    @cached_property
    def helpers_changed(self) -> list[str]:
        """Source such as `testutil`, which may be the tests' or the product's, if other source changes with it."""
        changes = self.changes_since(self.base)
        found = [path for path in self.source_changed if changes[path] == "M" and re.search(_HELPER, path)]
        return found if len(found) < len(self.source_changed) else []

    def changes_since(self, tree: str) -> dict[str, str]:
        return self.trees.changes(tree, self.head)

    def texts(self, tree: str, path: str) -> tuple[str | None, str | None]:
        """A file as an earlier tree has it, and as the head has."""
        return self.trees.read(tree, path), self.trees.read(self.head, path)

    def code_changed(self, tree: str) -> list[str]:
        """Changes that could be the implementation."""
        return [
            path
            for path in self.changes_since(tree)
            if not (path in self.test_files or is_among(path, beside_tests()))
            and not (is_among(path, self._inline) and inline.same_code(path, *self.texts(tree, path)))
        ]

    @cached_property
    def source_changed(self) -> list[str]:
        return [path for path in self.code_changed(self.base) if is_source(path) and path not in self._scripts]

    def is_product(self, path: str) -> bool:
        """Source other than the tests, their settings and the scripts that start them."""
        is_tooling = is_among(path, [*beside_tests(), "*.config.*", ".*", "*.sh", "setup.py", "noxfile.py"])
        return is_source(path) and not is_tooling and path not in self.test_files

    @cached_property
    def product(self) -> list[str]:
        return list(filter(self.is_product, self.trees.files(self.head)))

    def tests_changed(self, tree: str) -> list[str]:
        return [path for path in self.changes_since(tree) if path in self.test_files]

    def inline_tests_changed(self, tree: str) -> list[str]:
        return [
            path
            for path, status in self.changes_since(tree).items()
            if status == "M" and is_among(path, self._inline) and path not in self.test_files
            if len({repr(inline.tests_in(path, text)) for text in self.texts(tree, path)}) > 1
        ]

    def settings_changed(self, tree: str) -> list[str]:
        """The files that steer the runners, and the scripts that the test commands run."""

        def steers_otherwise(path: str) -> bool:
            before, after = (steering_part(path, text) for text in self.texts(tree, path))
            return before != after

        changed = self.changes_since(tree)
        return [
            path
            for path in changed
            if path in self._scripts or (is_among(path, beside_tests()) and steers_otherwise(path))
        ]

    @cached_property
    def expected_output_changed(self) -> list[str]:
        """Data outside the tests' folders that changes along with the source, and that only tests speak of."""
        changes = self.changes_since(self.base)
        others = (path for path in self.code_changed(self.base) if changes[path] == "M")
        data = [path for path in others if not (is_source(path) or is_manifest(path) or is_among(path, DOCUMENTS))]
        found = []
        for path in data[:_MOST_DATA_FILES] if self.source_changed else ():
            readers = list(filter(is_source, self.trees.mentioning(self.base, basename(path))))
            if readers and all(reader in self.test_files for reader in readers):
                found.append(path)
        return found

    @cached_property
    def tests_on_old_code(self) -> str:
        """The head without its code. New dependencies and documents stay."""
        return self._with_old(self.code_changed(self.base))

    @cached_property
    def tests_on_base(self) -> str:
        """The base with the head's tests, and nothing else of it. An upgrade, too, can be why a test has changed."""
        kept = {*self.tests_changed(self.base), *self.settings_changed(self.base), *self.expected_output_changed}
        return self._with_old([path for path in self.changes_since(self.base) if path not in kept])

    def _with_old(self, paths: list[str]) -> str:
        mixed = [path for path in self.inline_tests_changed(self.base) if path in paths]
        grafts = {path: inline.graft(path, *self.texts(self.base, path)) for path in mixed}
        return self.trees.with_texts(self.trees.restore(self.head, self.base, paths), grafts)

    def with_tests_of(self, tree: str, files: Collection[str]) -> str:
        """The head's code, with these files and the inline tests as an earlier tree has them."""
        grafts = {path: inline.graft(path, *self.texts(tree, path)[::-1]) for path in self.inline_tests_changed(tree)}
        return self.trees.with_texts(self.trees.restore(self.head, tree, files), grafts)

    def files_to_replay(self, tree: str, failures: Iterable[str]) -> list[str]:
        """The tests' files that must be as they were. `failures` are the messages of that tree's run."""
        awaited = " ".join(failures)
        changes = self.changes_since(tree)

        def must_go_back(path: str) -> bool:
            """New data stays, and so does a helper that the old tests were failing to import."""
            module = re.escape(basename(path).partition(".")[0])
            is_awaited = re.search(rf"(?i)(?:no module named|cannot find module) '[^']*\b{module}\b", awaited)
            return changes[path] != "A" or (is_source(path) and not is_awaited)

        paths = list(filter(must_go_back, self.tests_changed(tree)))
        if tree != self.base:
            return paths
        # Nearly every change adds tests, and that alone is not worth a run.
        is_addition = (
            not re.search(SHARED_BY_TESTS, path)
            and only_adds_tests(path, *self.texts(tree, path))
            and not self.reaches_other_files(path, tree, self.head)
            for path in paths
        )
        return [*([] if all(is_addition) else paths), *self.expected_output_changed, *self.helpers_changed]

    def reaches_other_files(self, path: str, one: str, other: str) -> bool:
        """Whether the way in which two trees differ in this test file could bear on the tests of other files."""
        isolated = [pattern for runner in filter(None, map(runner_of, self._suites)) for pattern in runner.isolated]
        return not is_among(path, isolated) and differs_in_side_effects(
            path, *(self.trees.read(tree, path) for tree in (one, other))
        )

    @cached_property
    def package_folders(self) -> set[str]:
        return {dirname(path) for path in self.trees.files(self.head) if is_manifest(path)}

    def definition(self, tree: str, test: TestId) -> tuple[str, Definition] | None:
        """A test's file and source. If the report names no file, the changed test files are searched."""
        for path in [test.file] if test.file else self.tests_changed(self.base):
            if found := find_test(path, self.trees.read(tree, path), test.name):
                return path, found
        return None

    def was_edited(self, tree: str, test: TestId) -> bool:
        before, after = self.definition(tree, test), self.definition(self.head, test)
        if before and after:
            return before[1].fingerprint != after[1].fingerprint
        return bool(before or after) or test.file in self.changes_since(tree)


def scripts_in(command: str, folder: str = "") -> list[str]:
    """The paths that a command line may run as programs, as against those that it only gives to one."""
    return [normpath(f"{folder or '.'}/{word}") for word in re.findall(_SCRIPT, command)]
