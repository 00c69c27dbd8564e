"""What holds for any run: it ended properly, and it still has the tests of the checkpoints."""

from collections.abc import Collection, Iterator

from isdlc.gates.blocker import Blocker
from isdlc.gates.python_tests import fingerprint
from isdlc.gates.results import Run, family, file_of, names
from isdlc.gates.work import Work
from isdlc.project.config import Tests

RERUN = "If you mended something outside the repository, pass --rerun."
WAIVE = "If that is intended, a person runs `isdlc waive --reason WHY`."
DECLARE = 'If a criterion retires or changes it, list it under "Changed expectations" in test-strategy.md.'


def trouble(run: Run, tests: Tests) -> Blocker | None:
    """Why a run is no evidence either way."""
    if run.timed_out:
        message = f"The tests were stopped after {tests.timeout:g} seconds.\n{run.output}"
        return Blocker("run-timeout", message.strip(), "Find what hangs. The limit is tests.timeout.")
    if run.report is None and (tests.has_report or run.exit_code in (126, 127)):
        message = f"The test command exited {run.exit_code} and wrote no report.\n{run.output}"
        return Blocker("run-broken", message.strip(), "Mend what stops the runner from starting.")
    if run.report and run.exit_code and run.tests and not run.failures:
        message = f"The test command exited {run.exit_code} although no test failed.\n{run.output}"
        return Blocker("run-broken", message.strip(), f"Mend what makes it fail. {RERUN}")
    return None


def lost(work: Work, before: Run, run: Run, declared: Collection[str], fix: str) -> Iterator[Blocker]:
    """Tests that ran at a checkpoint and do not run now."""
    for test, outcome in before.tests.items():
        now = run.tests.get(test)
        if outcome == "skipped" or now in ("passed", "failed") or run.unloaded_file_of(test):
            continue
        if any(names(name, test) for name in declared):
            continue
        if now == "skipped":
            yield Blocker("test-skipped", f"{test} is now skipped.", f"Make it run again. {fix}", test)
        elif not _lives_on(work, test, before, run):
            yield Blocker("test-lost", f"{test} no longer runs.", f"Bring it back. {fix}", test)


def _lives_on(work: Work, test: str, before: Run, run: Run) -> bool:
    """Its cases are computed and have other ids now, or the same function runs under another name."""
    then = work.source(before.tree, file_of(test))
    cases = len(before.families[family(test)])

    def running(name: str) -> int:
        return sum(run.tests[case] != "skipped" for case in run.families[name])

    if family(test) in run.families:
        untouched = then == work.source(run.tree, file_of(test)) and not work.settings_changed(before.tree)
        return running(family(test)) >= (1 if untouched else cases)
    body = fingerprint(then, test)
    return bool(body) and any(
        running(name) >= cases and fingerprint(work.source(run.tree, file_of(name)), name) == body
        for name in run.families.keys() - before.families.keys()
    )
