"""Phase 06: the whole suite passes, named tests included, and none is lost, skipped or weakened."""

from collections.abc import Iterator

from isdlc.gates import replay, runs
from isdlc.gates.blocker import Blocker
from isdlc.gates.results import Run, names
from isdlc.gates.strategy import Strategy, read_strategy
from isdlc.gates.subject import Subject
from isdlc.project.text import counted, some


def check(subject: Subject) -> Iterator[Blocker]:
    work = subject.code
    run = work.run(work.tree)
    if blocker := runs.trouble(run, work.settings.tests):
        yield blocker
        return
    strategy = read_strategy(subject)
    found = list(_check_report(subject, run, strategy) if run.report else _check_exit_code(subject, run))
    standing = [blocker for blocker in found if not work.waived(blocker.code, blocker.waivable)]
    yield from standing or replay.check(subject, run)


def _check_exit_code(subject: Subject, run: Run) -> Iterator[Blocker]:
    subject.note(
        "The test command writes no {junit} report, so only its exit code was seen. "
        "It is not proven that the named tests ran, or that none was lost or skipped."
    )
    if run.exit_code:
        message = f"The test command exited {run.exit_code}.\n{run.output}"
        yield Blocker("test-failing", message.strip(), f"Make the tests pass. {runs.RERUN}")


def _check_report(subject: Subject, run: Run, strategy: Strategy) -> Iterator[Blocker]:
    work = subject.code
    baseline, declared = work.baseline, work.checkpoints.declared.changed
    red = work.run(work.checkpoints.red) if work.checkpoints.red else baseline
    tolerated = [
        test
        for test in run.failures
        if test in baseline.failures and not any(names(name, test) for name in strategy.named)
    ]
    if tolerated:
        subject.note(f"{counted(len(tolerated), 'test')} failed before the build and still do: {some(tolerated)}.")
    for test in sorted(run.failures.keys() - set(tolerated)):
        fault = "does not load" if test in run.unloaded else "fails"
        yield Blocker("test-failing", f"{test} {fault}: {run.failures[test]}", f"Mend the code. {runs.RERUN}")
    if tolerated and len(tolerated) == len(run.failures) and run.exit_code != baseline.exit_code:
        message = f"The test command exited {run.exit_code}, not {baseline.exit_code} as before.\n{run.output}"
        yield Blocker("run-broken", message, "Mend what stops the run.")
    still_wanted = [test for test in red.failures if test not in baseline.failures]
    retired = [name for name in declared if not any(names(name, test) for test in still_wanted)]
    gone = {
        blocker.waivable: blocker
        for before, excused in ((baseline, list(declared)), (red, retired))
        for blocker in runs.lost(work, before, run, excused, runs.WAIVE)
    }
    yield from gone.values()
    for criterion, named in strategy.tests.items():
        for name in named:
            outcomes = {run.tests[test] for test in run.named(name)}
            reported = any(names(name, test) for test in gone if not work.waived(gone[test].code, test))
            if outcomes <= {"skipped"} and not run.unloaded_file_of(name) and not reported:
                message = f"{criterion} names {name}, which {'is skipped' if outcomes else 'did not run'}."
                yield Blocker("criterion-untested", message, "Bring the test back, and make it pass.")
    for name, criterion in declared.items():
        subject.note(f"Changed expectation, declared for {criterion}: {name}.")
