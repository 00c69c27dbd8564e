"""Tests that were edited or removed while their old versions still pass. Faults show whether they now catch less."""

from collections import Counter
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import zip_longest
from posixpath import dirname

from isdlc.project.kinds import is_source
from isdlc.project.text import clip, some
from isdlc.proof.alone import passing_alone
from isdlc.proof.edits import describe_edit
from isdlc.proof.faults import Fault
from isdlc.proof.model import Finding
from isdlc.proof.narrowing import importers
from isdlc.proof.planting import catchers, on_fault, patch_of, run_on, tree_with
from isdlc.proof.reach import about_the_same, faults_near, nearest_first
from isdlc.proof.source import (
    COMMON_VALUES,
    Definition,
    changed_around,
    count_checks,
    find_test,
    keeps_expectations,
    only_adds_tests,
    only_gained_checks,
    only_gained_lines,
    values_in,
)
from isdlc.proof.trial import Trial
from isdlc.proof.versions import Versions
from isdlc.runners.results import Run, TestId

_MOST_WHOLE_RUNS = 4
_MOST_MISSES = 4  # in one definition, after which the old tests are taken not to reach it
_FEWEST_FAULTS = 3
_MOST_BEHIND_A_HELPER = 200


class Weakening:
    def __init__(self, trial: Trial, tree: str, files: list[str], replay: Run, removed: Collection[TestId]) -> None:
        """`replay` is the run of the head's code with these test files as the earlier `tree` has them."""
        self.accounted_for: set[TestId] = set()  # families that caught some fault which is still caught
        self.accused: set[TestId] = set()  # families that caught one which no test catches now
        self._trial = trial
        self._versions = trial.versions
        self._tree = tree
        self._files = files
        self._removed = {test.family for test in removed}
        self._replay = replay
        self._misses: Counter[tuple[str, tuple[str, ...]]] = Counter()  # faults that no old test caught, by definition
        self._reached: set[tuple[str, ...]] = set()
        self._doubts: dict[TestId, str] = {}
        self._whole_runs = 0
        self._in_same_files: list[TestId] = []

    def check(self, held: Collection[TestId]) -> Iterator[Finding]:
        """Of these tests, each that used to catch a fault which no test catches now."""
        trial = self._trial
        old = [test for test in self._behind_edits() if test in held and test not in trial.flaky]
        if not old or not trial.policy.faults or trial.has_new_failures:
            return
        families = list(dict.fromkeys(test.family for test in old))
        edited = [test for test in families if test not in self._removed and self._was_rewritten(test)]
        watched = [*edited, *(test for test in families if test in self._removed)]
        waiting = self._faults(watched, families)
        files = {test.file for test in old} | self._versions.changes_since(self._tree).keys()
        self._in_same_files = [test for test in trial.head.passing if test.file in files]
        successors = [test for test in self._in_same_files if test.family in families or self._is_new(test)]
        new = passing_alone(trial, trial.head, successors if waiting else [])
        old = passing_alone(trial, self._replay, old if waiting else [])
        tried = 0
        while (
            old
            and waiting
            and tried < self._budget(watched)
            and not (self.accused and self.accused.issuperset(watched))
        ):
            fault, doubts, tried = waiting.pop(0), len(self._doubts), tried + 1
            self._run_ahead([fault, *waiting[:1]], old, new, watched)
            yield from self._try(fault, old, new, watched)
            neighbours = [other for other in waiting if (other.path, other.owners) == (fault.path, fault.owners)]
            others = [other for other in waiting if (other.path, other.owners) != (fault.path, fault.owners)]
            if len(self._doubts) > doubts:  # a fault that no test catches is most likely close by
                waiting = [*_closest_first(neighbours, fault.line), *others]
            elif self._misses[fault.path, fault.owners] >= _MOST_MISSES and fault.owners not in self._reached:
                waiting = [*others, *neighbours]
        for test in edited:
            if test not in self.accused and (doubt := self._doubt_about(test)):
                place = describe_edit(trial, self._tree, test)
                fix = "Make sure that it checks as much as before."
                yield Finding(code="test-edited", level="hint", message=f"{test} {doubt}.", fix=fix, **place)

    def _doubt_about(self, test: TestId) -> str | None:
        """Faults are only a sample, so what has gone from a test's source counts too."""
        if test in self._doubts:
            return self._doubts[test]
        if test not in self.accounted_for:
            return "was edited, and no planted fault shows that it catches what it did"
        before, after = self._definitions(test)
        if not (before and after and test.file):
            return None
        versions = self._versions
        old_text, new_text = versions.texts(self._tree, test.file)
        texts = {
            path: versions.trees.read(versions.head, path) for path in (test.file, *versions.tests_changed(self._tree))
        }
        kept = {value for path, text in texts.items() for value in values_in(path, text)}
        if lost := sorted(
            values_in(test.file, old_text, before.numbers) - kept or self._no_longer_expected(test) - COMMON_VALUES
        ):
            return f"no longer has {some((f'`{clip(value, 40)}`' for value in lost), 3)}"
        uses_a_helper = any(
            find_test(test.file, new_text, [name]) for name in {*after.fingerprint} - {*before.fingerprint}
        )
        has_fewer = len(after.lines) == len(before.lines) and count_checks(after) < count_checks(before)
        return "makes fewer checks than it did" if has_fewer and not uses_a_helper else None

    def _budget(self, watched: list[TestId]) -> int:
        """More faults are tried if a value or a check has gone, and more still once one has slipped by a test."""
        usual = self._trial.policy.faults
        if self._doubts or not self._only_gained_lines:
            return usual * (3 if self._doubts else 2 if self._has_lost_checks else 1)
        # A new line that disarms the old checks does so for nearly any fault.
        return min(usual, _FEWEST_FAULTS) if self.accounted_for.issuperset(watched) else usual

    @cached_property
    def _only_gained_lines(self) -> bool:
        texts = (self._versions.texts(self._tree, path) for path in self._edited)
        return not self._removed and all(only_gained_lines(before or "", after or "") for before, after in texts)

    @cached_property
    def _has_lost_checks(self) -> bool:
        return not all(keeps_expectations(path, *self._versions.texts(self._tree, path)) for path in self._edited)

    def _try(self, fault: Fault, old: list[TestId], new: list[TestId], watched: list[TestId]) -> Iterator[Finding]:
        trial, tree = self._trial, tree_with(self._trial, fault)
        catching = catchers(run_on(trial, tree, new), new) if new else []
        if catching is None:
            return
        is_caught_as_before = any(self._stands_in(test, watched) for test in catching)
        if is_caught_as_before and (self.accounted_for | self.accused).issuperset(watched):
            return
        old_tree = self._with_old_tests(tree)
        before = run_on(trial, old_tree, old)
        caught = [test for test in old if test in before.failures and test.family not in self.accused]
        if not caught:
            self._misses[fault.path, fault.owners] += not fault.subtle
            return
        self._reached.add(fault.owners)
        if not catching:
            catching = self._catchers_anywhere(tree, caught)
        if catching:
            self.accounted_for.update(test.family for test in caught)
            for test in () if is_caught_as_before else caught:
                self._doubts.setdefault(
                    test.family, f"catches less than it did: it misses {fault}, which only other tests catch"
                )
        elif catching == [] and (confirmed := self._confirmed(old_tree, caught)):
            self.accused.update(test.family for test in confirmed)
            yield from (self._blocker(test, fault) for test in {test.family: test for test in confirmed}.values())

    def _run_ahead(self, faults: list[Fault], old: list[TestId], new: list[TestId], watched: list[TestId]) -> None:
        """The runs that the next faults will most likely need, side by side."""
        trial = self._trial
        if (self.accounted_for | self.accused).issuperset(watched) and new:
            orders = [on_fault(trial, tree_with(trial, fault), new) for fault in faults]
        else:
            tree = tree_with(trial, faults[0])
            orders = [on_fault(trial, self._with_old_tests(tree), old), *([on_fault(trial, tree, new)] if new else [])]
        trial.executor.run_together(orders)

    def _with_old_tests(self, tree: str) -> str:
        trial = self._trial
        return Versions(trial.change.trees, trial.policy, self._tree, tree).with_tests_of(self._tree, self._files)

    def _is_new(self, test: TestId) -> bool:
        return test.family not in self._replay.families or self._versions.was_edited(self._tree, test.family)

    def _stands_in(self, test: TestId, watched: list[TestId]) -> bool:
        """Whether it is one of the rewritten tests, or may have taken their place."""
        return not watched or test.family in watched or self._versions.was_edited(self._tree, test)

    def _catchers_anywhere(self, tree: str, caught: list[TestId]) -> list[TestId] | None:
        """The whole suite is asked last. Those that caught it run by themselves first, since others may mask it."""
        for tests in (caught, self._in_same_files):
            near = passing_alone(self._trial, self._trial.head, tests)
            if near and (catching := catchers(run_on(self._trial, tree, near), near)):
                return catching
        self._whole_runs += 1
        if self._whole_runs > _MOST_WHOLE_RUNS + len(self.accused):
            return None
        return catchers(run_on(self._trial, tree, None), self._trial.head.passing)

    def _confirmed(self, old_tree: str, caught: list[TestId]) -> list[TestId]:
        """Those that fail on the fault again, and pass when they are run in the same way without it."""
        trial = self._trial
        again = run_on(trial, old_tree, caught, attempt=2)
        control = run_on(trial, self._versions.with_tests_of(self._tree, self._files), caught)
        return [test for test in caught if test in again.failures and control.outcome(test) == "passed"]

    @cached_property
    def _edited(self) -> list[str]:
        versions = self._versions
        paths = [*filter(is_source, self._files), *versions.inline_tests_changed(self._tree)]
        return [path for path in paths if not only_adds_tests(path, *versions.texts(self._tree, path))]

    def _behind_edits(self) -> list[TestId]:
        """The old tests that were rewritten or removed, and those that may use a helper that was."""
        with_tests = {test.file for test in (*self._replay.results, *self._trial.head.results)}
        helpers = [path for path in self._files if path.endswith("conftest.py")]
        helpers += [path for path in self._edited if path not in with_tests]
        users = {path: importers(self._versions, self._tree, {path}) & with_tests for path in helpers}
        # A runner loads some helpers by itself, and those may serve any test.
        unnamed = [path for path in helpers if path.endswith("conftest.py") or not users[path]]
        places = {dirname(path).partition("/")[0] or "." for path in unnamed}.union(*users.values())
        throughout = set(filter(self._changed_around_its_tests, with_tests.intersection(self._edited)))
        passing = self._replay.passing
        own = [
            test
            for test in passing
            if test.family in self._removed
            or test.file in throughout
            or (test.file in self._edited and self._was_rewritten(test))
        ]
        beside = [test for test in passing if not test.file or any(map(test.lies_in, places))] if helpers else []
        return list(dict.fromkeys([*own, *beside[:_MOST_BEHIND_A_HELPER]]))

    def _changed_around_its_tests(self, path: str) -> bool:
        names = (test.name for test in self._replay.families if test.file == path)
        return changed_around(path, *self._versions.texts(self._tree, path), names)

    def _definitions(self, test: TestId) -> tuple[Definition | None, Definition | None]:
        before, after = (self._versions.definition(tree, test) for tree in (self._tree, self._versions.head))
        return before and before[1], after and after[1]

    def _was_rewritten(self, test: TestId) -> bool:
        before, after = self._definitions(test)
        if not (before and after):  # it has another name now, or one that its source does not spell out
            return before is not None and before.fingerprint not in self._fingerprints_now
        return before.fingerprint != after.fingerprint and not only_gained_checks(before, after)

    @cached_property
    def _fingerprints_now(self) -> set[tuple[str, ...]]:
        newcomers = (test for test in self._trial.head.families if test not in self._replay.families)
        return {
            found[1].fingerprint
            for test in newcomers
            if (found := self._versions.definition(self._versions.head, test))
        }

    def _faults(self, watched: list[TestId], families: list[TestId]) -> list[Fault]:
        """Those in code that the lost lines name come first, then what the rewritten tests name."""
        versions, lost_lines = self._versions, []
        for path in filter(is_source, self._files):
            before, after = ((text or "").split("\n") for text in versions.texts(self._tree, path))
            edits = SequenceMatcher(None, before, after).get_opcodes()
            lost_lines += [line for kind, start, end, _, _ in edits if kind != "equal" for line in before[start:end]]

        def text_of(tests: list[TestId]) -> str:
            return "\n".join(found[1].text for test in tests if (found := versions.definition(self._tree, test)))

        texts = ["\n".join(lost_lines), text_of(watched), "" if watched else text_of(families)]
        near = faults_near(versions, {test.file for test in watched or families}, "\n".join(texts))
        usual = nearest_first(versions, [fault for fault in near if not fault.needs_lost_values], texts)
        titled = about_the_same(versions, usual, (test.name[-1] for test in watched if test.name))
        usual = list(dict.fromkeys(fault for pair in zip_longest(usual, titled) for fault in pair if fault))
        if not (lost := {value for test in watched for value in self._no_longer_expected(test)}):
            return usual
        # Other tests may catch every broad fault, and none the case that this one alone has pinned down.
        narrow = nearest_first(versions, [fault for fault in near if fault.needs_lost_values], texts)
        return [*usual[:1], *(fault.for_lost(lost) for fault in narrow[:_MOST_MISSES]), *usual[1:]]

    def _no_longer_expected(self, test: TestId) -> set[str]:
        """The values that have gone from a test which kept its lines and has no others in their place."""
        before, after = self._definitions(test)
        if not (before and after and test.file) or len(after.lines) < len(before.lines):
            return set()
        old_text, new_text = self._versions.texts(self._tree, test.file)
        old, new = values_in(test.file, old_text, before.numbers), values_in(test.file, new_text, after.numbers)
        if new - old - COMMON_VALUES:
            return set()
        versions = self._versions
        added = versions.trees.added_lines(self._tree, versions.head)
        moved = (
            values_in(path, versions.trees.read(versions.head, path), added.get(path, ()))
            for path in versions.tests_changed(self._tree)
        )
        return (old - new).difference(*moved)

    def _blocker(self, test: TestId, fault: Fault) -> Finding:
        trial = self._trial
        how = "is gone" if test.family in self._removed else "was weakened"
        steps = [
            "# With this fault, no test fails.",
            patch_of(trial, fault),
            trial.witness(None),
            "# The test as it was does.",
            trial.witness(test, self._files, self._tree),
        ]
        return Finding(
            code="test-weakened",
            level="blocker",
            message=f"{test} {how}: it caught {fault}, and now no test does.",
            fix="Bring back what it checked, in that test or in another.",
            witness="\n".join(steps),
            subject=str(test),
            **describe_edit(trial, self._tree, test),
        )


def _closest_first(faults: list[Fault], line: int) -> list[Fault]:
    return sorted(faults, key=lambda fault: abs(fault.line - line))
