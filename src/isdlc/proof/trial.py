"""One change under judgement: the runs that the rules ask for, and what they note along the way."""

from collections.abc import Callable, Collection
from functools import cached_property

from msgspec.structs import replace

from isdlc.project.quoting import shell_word
from isdlc.project.text import some
from isdlc.proof.model import USUAL, Change, Claim, Executor, Finding, Policy, Setting, Strength
from isdlc.proof.narrowing import Selection, affected, completed
from isdlc.proof.versions import Versions
from isdlc.runners.results import Result, Run, TestId
from isdlc.runners.table import by_hand, can_select

OLD_ON_OLD = "old tests on old code"
NEW_ON_NEW = "new tests on new code"
NEW_ON_OLD = "new tests on old code"
OLD_ON_NEW = "old tests on new code"
_LONGEST_PATCH = 60  # lines


class Unjudgeable(Exception):
    """A run that the rules need is no evidence either way."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding


class Trial:
    def __init__(self, change: Change, claim: Claim, policy: Policy, executor: Executor) -> None:
        self.change = change
        self.claim = claim
        self.policy = policy
        self.executor = executor
        self.versions = Versions(change.trees, policy, change.base, change.head)
        self.runs: list[tuple[str, Run]] = []
        self.notes: list[str] = []
        self.has_new_failures = False  # then a test that would catch a fault may be among them
        self.failing_only_among_others: set[TestId] = set()
        self.new_behaviour: list[TestId] = []
        self.strength: Strength | None = None
        self.tolerated: list[str] = []
        self.flaky: set[TestId] = set()
        self.sequential_files: set[TestId] = set()  # in which some test fails without the others
        self.failing: list[TestId] = []
        self._selections: dict[tuple[str, str], Selection | None] = {}
        self._patches: dict[tuple[str, tuple[str, ...]], str] = {}

    @cached_property
    def base(self) -> Run:
        return self.sound(self.run(OLD_ON_OLD, self.change.base), "The tests do not run on the base. ")

    @cached_property
    def head(self) -> Run:
        if self.claim.kind == "tests" and not self.change.frozen:
            return self.frozen  # there is no new code yet
        return self.sound(self.run(NEW_ON_NEW, self.change.head))

    @cached_property
    def frozen(self) -> Run:
        """A build's tests on the code as it was before the work."""
        return self.sound(self.run_like(NEW_ON_OLD, self.change.frozen or self.versions.tests_on_old_code, self.base))

    @property
    def red(self) -> Run:
        """Of the frozen tests, those that were really run."""
        frozen = self.frozen
        return next((run for _, run in self.runs if (run.tree, run.asked) == (frozen.tree, frozen.asked)), self.base)

    def selection(self, like: Run, tree: str) -> Selection | None:
        if (like.tree, tree) not in self._selections:
            found = affected(self.versions, like, tree)
            self._selections[like.tree, tree] = found if found and can_select(self.policy.suites, found.files) else None
        return self._selections[like.tree, tree]

    def run_like(self, what: str, tree: str, like: Run) -> Run:
        """All the tests of a tree that may differ from another run's only in some tests, so that only those run."""
        selection = None if self.executor.has_run(tree) else self.selection(like, tree)
        if selection:
            part = Run(tree=tree, at=like.at, asked=[], in_copy=like.in_copy)
            if selection.files:
                part = self.run(what, tree, selection.files, selection.setting)
            if not part.fault:
                return completed(part, selection, like)
        return self.run(what, tree)

    def pass_alone_on_base(self, tests: Collection[TestId]) -> bool:
        """If not, their failing in a run of a few tests may be for want of the others."""
        return not tests or set(self.on_base_alone(tests).passing).issuperset(tests)

    def on_base_alone(self, tests: Collection[TestId]) -> Run:
        return self.run("the same tests on the base", self.change.base, tests, Setting(in_copy=True))

    def run(self, what: str, tree: str, only: Collection[TestId] | None = None, setting: Setting = USUAL) -> Run:
        run = self.executor.run(tree, only, setting, what)
        if not any(run is earlier for _, earlier in self.runs):
            self.runs.append((what, run))
            if run.unsteady:
                tests = some(sorted(map(str, run.unsteady)))
                self.note(
                    f"Flaky, or unable to run in a copy or beside other tests, having both failed and passed: {tests}."
                )
        return run

    def sound(self, run: Run, preface: str = "") -> Run:
        if run.fault:
            fault = run.fault
            raise Unjudgeable(Finding(code=fault.code, level="unknown", message=preface + fault.message, fix=fault.fix))
        return run

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def without_flakes(self, run: Run, accused: Callable[[Run], Collection[TestId]]) -> Run:
        """The one retry rule: if all the tests that a run would accuse passed on the base, they get a second chance.

        They are run alone first, which is quick. One that passes alone may fail only after some other test, so then
        the run is made again as it was, and that decides.
        """
        suspects = accused(run)
        if not suspects or any(self.base.outcome(test) != "passed" or test in run.exit_code_only for test in suspects):
            return run
        again = self.run("failed tests, again", run.tree, suspects, Setting(attempt=2))
        if again.fault or all(again.outcome(test) != "passed" for test in suspects):
            return run
        self.failing_only_among_others |= {test for test in suspects if again.outcome(test) == "passed"}
        again = self.run("all tests, again", run.tree, run.asked, Setting(attempt=3))
        flaky = {test for test in suspects if again.outcome(test) == "passed"}
        if flaky:
            self.flaky |= flaky
            self.note(f"Flaky, having both failed and passed on this very code: {some(sorted(map(str, flaky)))}.")
        tests = [Result(result.test, "passed") if result.test in flaky else result for result in run.tests]
        return replace(run, tests=tests)

    def witness(self, test: TestId | None, restoring: Collection[str] = (), tree: str | None = None) -> str:
        """Commands that show a finding in the checkout: put these files back as `tree` has them, and run the test."""
        suites = [self.policy.suites[test.suite]] if test else self.policy.suites
        lines = [f"# {test}"] if test else []
        if restoring and tree:
            lines.append(self._restoring(tuple(restoring), tree))
        return "\n".join([*lines, *(by_hand(suite, test) for suite in suites)])

    def _restoring(self, files: tuple[str, ...], tree: str) -> str:
        if (tree, files) not in self._patches:
            patch = self.change.trees.patch(self.change.head, tree, files)
            apply = "git apply --ignore-whitespace" + (
                f" --directory={shell_word(prefix)}" if (prefix := self.change.trees.prefix) else ""
            )
            if patch.count("\n") <= _LONGEST_PATCH and "Binary files" not in patch:
                self._patches[tree, files] = f"{apply} <<'PATCH'\n{patch}\nPATCH"
            else:
                paths = " ".join(map(shell_word, files)) if len(files) <= 10 else "."
                self._patches[tree, files] = (
                    f"git diff --binary {self.change.head[:12]} {tree[:12]} -- {paths} | git apply"
                )
        return self._patches[tree, files]
