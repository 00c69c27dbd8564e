"""Tests of the base that were edited, removed or skipped. Their old versions are run on the new code."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from isdlc.project.kinds import is_source
from isdlc.project.text import some
from isdlc.proof.alone import run_new_tests
from isdlc.proof.edits import describe_edit
from isdlc.proof.failures import innermost
from isdlc.proof.model import Finding, Setting
from isdlc.proof.names import file_of, means, tests_named
from isdlc.proof.source import keeps_expectations, only_lost_lines
from isdlc.proof.successors import Successors
from isdlc.proof.trial import NEW_ON_OLD, OLD_ON_NEW, Trial
from isdlc.proof.weakening import Weakening
from isdlc.runners.results import EVERYTHING, Run, TestId

MISSING_NAME = (
    r"(?:Attribute|Import|ModuleNotFound|Name|Reference)Error|is not (?:a function|a constructor|defined)"
    r"|unexpected keyword argument|positional arguments?\b"
)
ASSERTION = r"(?i)\W*(?:\w+: )?(?:assert|expect)|.*Assertion|\w+\.go:\d+:|.*DID NOT RAISE"
_FOCUS = r"\s*(?:(?:it|test|describe|context|suite)\.only|fit|fdescribe)\("
_SAY_WHY = "If that is meant, say why in a commit message, on a line `Expectation-changed: WHY`."


def check_losses(trial: Trial, after: Run) -> Iterator[Finding]:
    """For tests that have been written while the code has not: nothing is known yet but what no longer runs."""
    versions, successors = trial.versions, Successors(trial.versions, trial.base, after)
    ran = tests_that_ran(trial.base)
    yield from (skipped(trial, test) for test in ran if after.outcome(test) == "skipped")
    absent = [test for test in ran if after.outcome(test) is None and not after.load_error_over(test)]
    questions = {
        test: _answered(trial, test, _question(trial, test, f"{test} no longer runs."))
        for test in absent
        if not successors.of(test)
    }
    undeclared = [test for test, question in questions.items() if not question.answer]
    weakening = Weakening(trial, versions.base, versions.files_to_replay(versions.base, ()), trial.base, undeclared)
    list(weakening.check(undeclared))  # its blockers can wait, since declaring the test may yet be the answer
    yield from (question for test, question in questions.items() if test.family not in weakening.accounted_for)


def tests_that_ran(run: Run) -> list[TestId]:
    results = (result for result in run.tests if result.outcome in ("passed", "failed") and not result.only_if_failing)
    return [result.test for result in results if result.test not in run.exit_code_only]


def no_longer_running(trial: Trial, name: str) -> list[str]:
    """The base's tests of this name that the head lacks or skips, or of which it has fewer cases."""
    found = []
    for family in dict.fromkeys(test.family for test in tests_named(trial.base, name)):
        before, now = (
            sum(run.outcome(test) != "skipped" for test in run.families.get(family, ()))
            for run in (trial.base, trial.head)
        )
        if now < before:
            found.append(f"{before - now} of the {before} cases of {family}" if now else str(family))
    return found


def skipped(trial: Trial, test: TestId) -> Finding:
    return Finding(
        code="test-skipped",
        level="blocker",
        message=f"{test} is now skipped.",
        fix="Make it run again.",
        witness=trial.witness(test),
        subject=str(test),
        **describe_edit(trial, trial.change.base, test),
    )


class Expectations:
    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self._versions = versions = trial.versions
        self._base, self._head = trial.base, trial.head
        self._successors = Successors(versions, trial.base, trial.head)
        self._settings = versions.settings_changed(versions.base)
        self._tests = versions.files_to_replay(versions.base, trial.base.load_errors.values())
        self._edited = [*self._tests, *versions.inline_tests_changed(versions.base), *self._settings]

    def check(self) -> Iterator[Finding]:
        trial, head = self._trial, self._head
        ran = tests_that_ran(self._base)
        yield from (skipped(trial, test) for test in ran if head.outcome(test) == "skipped")
        absent = [test for test in ran if head.outcome(test) is None and not head.load_error_over(test)]
        gone = [test for test in absent if not self._successors.of(test)]
        if passed_over := list(filter(self._is_passed_over, gone)):
            yield from (skipped(trial, test) for test in passed_over)
            return
        still_true = {test for test in ran if test not in self._broken and head.outcome(test) in (None, "passed")}
        weakening = Weakening(trial, self._versions.base, self._tests, self._replay, gone)
        yield from weakening.check(still_true)
        # Cases that are numbered shift when one goes, so the one that fails speaks for its family.
        settled = weakening.accounted_for | weakening.accused | {test.family for test in self._broken}
        yield from self._check_gone([test for test in gone if test in self._broken or test.family not in settled])
        removed = set(gone)
        kept = [test for test in innermost(self._broken) if test not in removed]
        yield from (self._judge(test) for test in kept if not self._replay.load_error_over(test))
        yield from self._check_unloaded(kept, gone)

    @cached_property
    def _replay(self) -> Run:
        """The old tests on the new code."""
        if not self._edited:
            return self._head
        tree = self._versions.with_tests_of(self._versions.base, [*self._tests, *self._settings])
        run = self._trial.run_like(OLD_ON_NEW, tree, self._head)
        broken = [
            test for test in run.failures if self._base.outcome(test) == "passed" and test not in self._head.failures
        ]
        if run.asked and not self._trial.pass_alone_on_base(broken):
            run = self._trial.run(OLD_ON_NEW, tree)
        self._trial.sound(run, "The old tests do not run on the new code. ")

        def untouched(run: Run) -> list[TestId]:
            """An edit explains a failure, so only the others can be flaky."""
            failing = [test for test in run.failures if self._head.outcome(test) == "passed"]
            return [test for test in failing if not self._versions.was_edited(self._versions.base, test)]

        return self._trial.without_flakes(run, untouched)

    @cached_property
    def _broken(self) -> dict[TestId, str]:
        """The old tests that fail on the new code, where the head's run does not show that, each with why."""
        broken = {}
        for test, result in self._base.results.items() if self._edited else ():
            is_told = self._head.outcome(test) in ("failed", "skipped", "unknown") or self._head.load_error_over(test)
            if is_told or result.outcome == "skipped" or test in self._trial.flaky:
                continue
            if place := self._replay.load_error_over(test):
                broken[test] = self._replay.load_errors[place]
            elif test in self._replay.failures:
                broken[test] = self._replay.failures[test].message
        for test in fail_in_any_copy(self._trial, self._versions.base, broken):
            del broken[test]
        return broken

    def _is_passed_over(self, test: TestId) -> bool:
        """It is still there, and another in its file is now marked as the only one to run."""
        added = self._versions.trees.added_lines(self._versions.base, self._versions.head)
        has_focus = any(re.match(_FOCUS, line) for path in self._tests for line in added.get(path, {}).values())
        return has_focus and self._versions.definition(self._versions.head, test) is not None

    def _check_gone(self, gone: list[TestId]) -> Iterator[Finding]:
        unexplained = [test for test in gone if self._replay.outcome(test) is None and test not in self._broken]
        # A test that lies in a source file goes when that code goes.
        if omitted := [
            test for test in unexplained if test.file not in self._versions.changes_since(self._versions.base)
        ]:
            message = f"The report leaves out tests that the change has not touched: {some(map(str, omitted), 5)}."
            fix = "Find out why they no longer run."
            yield Finding(code="test-unknown", level="unknown", message=message, fix=fix, subject=str(omitted[0]))
        for test in innermost(dict.fromkeys(sorted(set(gone) - set(omitted)), "")):
            why = self._broken.get(test)
            if why:
                message = f"{test} no longer runs, and it fails on the new code, so a behaviour was removed: {why}"
            else:
                message = f"{test} no longer runs. No planted fault shows that other tests catch what it caught."
            code_is_gone = bool(why and (self._replay.load_error_over(test) or re.search(MISSING_NAME, why)))
            yield _answered(self._trial, test, self._with_witness(test, message), may_be_late=code_is_gone)

    def _judge(self, test: TestId) -> Finding:
        """An old test fails on the new code, and its new version passes."""
        trial, why = self._trial, self._broken[test]
        if test in self._due_to_settings:
            return settings_question(trial, test, why, self._settings)
        successors = self._successors.of(test) or [test]
        passes_on_both = all(self._passes_on_old_code(test, successor) for successor in successors)
        passes_on_both = passes_on_both and not self._is_row_of_a_telling_table(test)
        # Old helpers among the source may simply not fit the new code.
        is_misfit = bool(self._versions.helpers_changed) and not re.match(ASSERTION, why)
        if self._base.outcome(test) != "passed":
            message = f"{test} failed before, and passes only because it was edited. As it was, it still fails: {why}"
        elif not passes_on_both:
            message = f"{test} expects something else now. Its old version fails on the new code: {why}"
        elif re.search(MISSING_NAME, why) or is_misfit or self._lost_assertions(test):
            message = f"{test} no longer checks something that the new code has stopped doing: {why}"
        else:
            message = f"{test} was loosened: it passes on old and new code alike, while its old version fails: {why}"
            fix = "Make the code pass the old version. If the behaviour is meant to change, assert the new one exactly."
            return replace(self._with_witness(test, message), code="test-weakened", level="blocker", fix=fix)
        # Its new expectation was seen red and frozen, so it was not made to fit the code.
        was_frozen = bool(trial.change.frozen) and any(successor in trial.frozen.failures for successor in successors)
        data = [path for path in self._tests if not is_source(path)]
        also = [] if self._versions.was_edited(self._versions.base, test) else data
        return _answered(trial, test, self._with_witness(test, message), may_be_late=was_frozen, also=also)

    def _check_unloaded(self, kept: list[TestId], gone: list[TestId]) -> Iterator[Finding]:
        """Old tests that do not load on the new code cannot be tried one by one, so each edited one is a question."""
        by_place: dict[str, list[TestId]] = {}
        for test in kept:
            if place := self._replay.load_error_over(test):
                by_place.setdefault(place, []).append(test)
        told = {self._broken.get(test) for test in gone}  # one cause may keep many files from loading
        for place, tests in sorted(by_place.items(), key=lambda pair: pair[0] not in self._edited):
            why = self._replay.load_errors[place]
            families = dict.fromkeys(test.family for test in tests)
            edited = [test for test in families if self._versions.was_edited(self._versions.base, test)]
            for test in edited:
                message = f"{test} was edited, and its old version no longer loads: {why}"
                yield _answered(self._trial, test, self._with_witness(test, message), place=place)
            is_told = why in told or any(test.lies_in(place) for test in gone)
            told.add(why)
            if not edited and not is_told:
                whole = TestId(tests[0].suite, "" if place == EVERYTHING else place)
                message = f"{str(whole) or 'The suite'}, as it was, no longer loads on the new code: {why}"
                yield _answered(self._trial, whole, self._with_witness(whole, message), place=place)

    @cached_property
    def _due_to_settings(self) -> set[TestId]:
        """The old tests that pass on the new code once they have the new settings."""
        suspects = [test for test in self._broken if test in self._replay.failures]
        if not (self._settings and suspects):
            return set()
        tree = self._versions.with_tests_of(self._versions.base, self._tests)
        run = self._trial.run(f"{OLD_ON_NEW}, with the new settings", tree, suspects)
        return {test for test in suspects if run.outcome(test) == "passed"}

    @cached_property
    def _new_on_old(self) -> Run:
        suspects = [new for test in self._broken for new in self._successors.of(test) or [test]]
        return run_new_tests(
            self._trial, NEW_ON_OLD, self._versions.tests_on_base, [*suspects, *new_or_edited(self._trial)]
        )

    def _passes_on_old_code(self, test: TestId, successor: TestId) -> bool:
        """Its file may use something new, and so not load there. Then the test alone is put into the old file."""
        if not self._new_on_old.load_error_over(successor):
            return self._new_on_old.outcome(successor) == "passed"
        versions = self._versions
        before, after = versions.definition(versions.base, test), versions.definition(versions.head, successor)
        if not (before and after and test.family == successor.family) or before[1].fingerprint == after[1].fingerprint:
            return False
        path, old = before
        lines = (versions.trees.read(versions.base, path) or "").split("\n")
        lines[old.line - 1 : old.line - 1 + len(old.lines)] = after[1].lines
        tree = versions.trees.with_texts(versions.base, {path: "\n".join(lines)})
        return self._trial.run(NEW_ON_OLD, tree, [test.family]).outcome(successor) == "passed"

    def _is_row_of_a_telling_table(self, test: TestId) -> bool:
        """A row may get another input when its old one moves to a row for the new behaviour. The checks must stay."""
        versions = self._versions
        before, after = (versions.definition(tree, test) for tree in (versions.base, versions.head))
        if test.case and before and after:
            function = test.family
            has_same_checks = len({found[1].text.rpartition("def ")[2] for found in (before, after)}) == 1
        else:
            function = test._replace(name=test.name[:1])
            is_subtest = function != test and function in self._base.results
            has_same_checks = is_subtest and keeps_expectations(test.file, *versions.texts(versions.base, test.file))
        return has_same_checks and any(map(function.holds, self._new_on_old.failures))

    def _lost_assertions(self, test: TestId) -> bool:
        before, after = (self._versions.definition(tree, test) for tree in (self._versions.base, self._versions.head))
        return bool(before and after and only_lost_lines(before[1], after[1]))

    def _with_witness(self, test: TestId, message: str) -> Finding:
        restoring = [test.file] if test.file in self._edited and self._is_enough(test) else self._edited
        witness = self._trial.witness(test, restoring, self._replay.tree)
        successor = next(iter(self._successors.of(test)), None) if test in self._base.results else None
        return replace(_question(self._trial, test, message, successor), witness=witness)

    def _is_enough(self, test: TestId) -> bool:
        """Whether its own file is all that must be put back. Other files with tests in them do not bear on it."""
        return self._versions.was_edited(self._versions.base, test) and self._files_with_tests.issuperset(self._edited)

    @cached_property
    def _files_with_tests(self) -> set[str]:
        return {test.file for run in (self._base, self._head) for test in run.families}


def settings_question(trial: Trial, test: TestId, why: str, settings: list[str]) -> Finding:
    """A runner's settings are part of its tests. The need to change them may show only once the code is written."""
    question = _question(trial, test, f"{test} passes only with the change to {some(settings)}. Without it: {why}")
    witness = trial.witness(test, settings, trial.change.base)
    return _answered(trial, test, replace(question, witness=witness), may_be_late=True, also=settings)


def new_or_edited(trial: Trial) -> list[TestId]:
    """The head's passing tests that could tell the new code from the old."""
    changed = trial.versions.changes_since(trial.change.base)
    return [
        test
        for test in trial.head.passing
        if test not in trial.base.results
        or (test.file in changed and trial.versions.was_edited(trial.change.base, test))
    ]


def fail_in_any_copy(trial: Trial, tree: str, failing: dict[TestId, str]) -> list[TestId]:
    """Tests that pass in the checkout and fail in a copy of the very same tree say nothing in a replay."""
    untouched = [test for test in failing if not trial.versions.was_edited(tree, test)]
    if trial.head.in_copy or not untouched:
        return []
    alone = trial.run("new tests on new code, in a copy", trial.change.head, untouched, Setting(in_copy=True))
    if all(alone.outcome(test) == "passed" for test in untouched if test in trial.head.results):
        return []
    # All of them run, since it may be an edit to some other test that makes these pass.
    control = trial.run("new tests on new code, in a copy", trial.change.head, None, Setting(in_copy=True))
    found = [test for test in untouched if test in trial.head.results and control.outcome(test) != "passed"]
    if found:
        trial.note(f"Not replayed, since they fail in any copy of the project: {some(map(str, found))}.")
    return found


def _question(trial: Trial, test: TestId, message: str, successor: TestId | None = None) -> Finding:
    return Finding(
        code="expectation-changed",
        level="question",
        message=message,
        fix=_SAY_WHY,
        subject=str(test) or "the suite",
        **describe_edit(trial, trial.change.base, test, successor),
    )


def _answered(
    trial: Trial,
    test: TestId,
    question: Finding,
    *,
    may_be_late: bool = False,
    place: str = "",
    also: Sequence[str] = (),
) -> Finding:
    """With the claim's reason for it, if there is one. Declaring any of `also`, or any test in `place`, counts."""
    claim = trial.claim
    declared = {**claim.declared, **(claim.declared_late if may_be_late else {})}
    for name, reason in declared.items():
        is_in_place = bool(place) and any(one.lies_in(place) for one in tests_named(trial.base, name))
        if means(name, test) or file_of(name) in also or is_in_place or test in trial.base.exit_code_only:
            return replace(question, answer=reason, declared_as=name)
    return replace(question, answer=claim.reason)
