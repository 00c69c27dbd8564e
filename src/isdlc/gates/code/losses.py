"""Tests that ran at a checkpoint and do not run now."""

from collections.abc import Collection, Iterator

from isdlc.gates.blocker import Blocker
from isdlc.gates.runs.results import Run, family, file_of, names
from isdlc.gates.sources.any_language import fingerprint
from isdlc.gates.work import Work


def lost(work: Work, before: Run, run: Run, declared: Collection[str], fix: str) -> Iterator[Blocker]:
    successors = _Successors(work, before, run)
    for test, outcome in before.tests.items():
        now = run.tests.get(test)
        if outcome == "skipped" or now in ("passed", "failed") or run.unloaded_place_of(test):
            continue
        if test in before.blind or any(names(name, test) for name in declared):
            continue
        if now == "skipped":
            yield Blocker("test-skipped", f"{test} is now skipped.", f"Make it run again. {fix}", test)
        elif not successors.carry_on(test):
            yield Blocker("test-lost", f"{test} no longer runs.", f"Bring it back. {fix}", test)


def retired(declared: Collection[str], baseline: Run, red: Run) -> list[str]:
    """A declared test that was then seen red has its new expectation, and is held to it."""
    newly_red = [test for test in red.messages if test not in baseline.failures]
    return [name for name in declared if not any(names(name, test) for test in newly_red)]


class _Successors:
    def __init__(self, work: Work, before: Run, run: Run) -> None:
        self._work, self._before, self._run = work, before, run
        self._newcomers: dict[str, str | None] | None = None

    def carry_on(self, test: str) -> bool:
        """Its cases are computed and have other ids now, or the same test runs under another name."""
        work, before, run = self._work, self._before, self._run
        cases = len(before.families[family(test)])
        if family(test) in run.families:
            edited = file_of(test) in work.trees.changes(before.tree, run.tree) or work.settings_changed(before.tree)
            return self._running(family(test)) >= (cases if edited else 1)
        if (parent := test.rpartition("::")[0]) in before.tests and parent not in run.tests:
            return self.carry_on(parent)  # a subtest goes with its function
        changes, rest = work.trees.changes(before.tree, run.tree), family(test).removeprefix(file_of(test))
        homes = [path for path, status in changes.items() if status == "A" and changes.get(file_of(test)) == "D"]
        if any(home + rest in run.families and self._running(home + rest) >= cases for home in homes):
            return True  # its file was renamed
        if self._newcomers is None:
            new = run.families.keys() - before.families.keys()
            self._newcomers = {name: fingerprint(work.source(run.tree, file_of(name)), name) for name in new}
        body = self._newcomers and fingerprint(work.source(before.tree, file_of(test)), test)
        return bool(body) and any(
            body == same and self._running(name) >= cases for name, same in self._newcomers.items()
        )

    def _running(self, name: str) -> int:
        return sum(self._run.tests[case] != "skipped" for case in self._run.families[name])
