"""Follows a test from one run to a later one, in which it may have another name."""

import re
from functools import cached_property

from isdlc.proof.versions import Versions
from isdlc.runners.results import Run, TestId


class Successors:
    def __init__(self, versions: Versions, before: Run, after: Run) -> None:
        self._versions = versions
        self._before = before
        self._after = after
        self._changes = versions.trees.changes(before.tree, after.tree)

    def of(self, test: TestId) -> list[TestId]:
        """The test itself, or those that carry it on. None do if it was removed."""
        if test in self._after.results:
            return [test]
        cases = self._running(self._before, test.family)
        for family in self._candidates(test):
            successors = self._running(self._after, family)
            # Cases that the code supplies may come and go. Those that the tests list must not become fewer.
            is_computed = family == test.family and not self._may_have_listed_them(test)
            if successors and (is_computed or len(successors) >= len(cases)):
                return successors
        parent = test._replace(name=test.name[:-1], case="")
        if parent.name and parent in self._before.results and parent not in self._after.results:
            return self.of(parent)  # a subtest goes with its function
        return []

    def _candidates(self, test: TestId) -> list[TestId]:
        """Families that may be the same test."""
        if test.family in self._after.families:
            return [test.family]
        was_deleted = self._changes.get(test.file) == "D"
        found = []
        for family in self._newcomers:
            has_moved = was_deleted and self._changes.get(family.file) == "A" and test.name and family.name == test.name
            has_computed_title = family.file == test.file and test.file not in self._changes and _alike(family, test)
            if has_moved or has_computed_title:
                found.append(family)
        if found or not (own := self._versions.definition(self._before.tree, test)):
            return found
        return self._by_fingerprint.get(own[1].fingerprint) or self._namesake(test)

    def _namesake(self, test: TestId) -> list[TestId]:
        """The only new test of its name, if it was also the only one of that name to go."""
        gone, come = (
            [family for family in one.families if family.name[-1:] == test.name[-1:] and family not in other.families]
            for one, other in ((self._before, self._after), (self._after, self._before))
        )
        return come if test.name and len(gone) == len(come) == 1 else []

    def _may_have_listed_them(self, test: TestId) -> bool:
        return test.file in self._changes or bool(self._versions.settings_changed(self._before.tree))

    @cached_property
    def _newcomers(self) -> list[TestId]:
        return [family for family in self._after.families if family not in self._before.families]

    @cached_property
    def _by_fingerprint(self) -> dict[tuple[str, ...], list[TestId]]:
        families: dict[tuple[str, ...], list[TestId]] = {}
        for family in self._newcomers:
            if found := self._versions.definition(self._after.tree, family):
                families.setdefault(found[1].fingerprint, []).append(family)
        return families

    @staticmethod
    def _running(run: Run, family: TestId) -> list[TestId]:
        results = (run.results[test] for test in run.families.get(family, ()))
        return [result.test for result in results if result.outcome != "skipped" and not result.only_if_failing]


def _alike(one: TestId, other: TestId) -> bool:
    """The same but for words with digits in them, such as a random id."""
    return re.sub(r"[\w-]*\d[\w-]*", "", str(one.family)) == re.sub(r"[\w-]*\d[\w-]*", "", str(other.family))
