"""Phase 06: the whole suite passes, named tests included, and none is lost, skipped or weakened."""

import re
from collections.abc import Iterator

from isdlc.gates.artifacts.strategy import Strategy, strategy_of
from isdlc.gates.blocker import NOT_YOURS, RERUN, WAIVE, Blocker
from isdlc.gates.code import left_out, replay
from isdlc.gates.code.losses import lost, retired
from isdlc.gates.code.red import state_of
from isdlc.gates.runs.results import EVERYTHING, Run, family, names
from isdlc.gates.subject import Subject
from isdlc.gates.work import Work
from isdlc.project.text import counted, some

_MOST_NAMED = 300  # a pull request's body has room for about this many
_BRING_BACK = (
    'If it went with the dead code that it tested, list it under "Changed expectations" in test-strategy.md. '
    f"{NOT_YOURS} {WAIVE}"
)


def check(subject: Subject) -> Iterator[Blocker]:
    work, strategy = subject.code, strategy_of(subject)
    if markers := list(_check_conflict_markers(work)):
        yield from markers
        return
    found = _check_run(subject, strategy)
    if found and work.left_out:
        blocker = left_out.explain_failure(subject)
        found = [blocker] if blocker else _check_run(subject, strategy)
    run = work.run(work.tree)
    if not run.fault:
        _take_notes(subject, run, strategy)
    yield from found or list(replay.check(subject, run)) or left_out.check_borrowed(subject, run)


def _check_run(subject: Subject, strategy: Strategy) -> list[Blocker]:
    work = subject.code
    run = work.run(work.tree)
    failing = _failing(work, run, strategy)
    if failing and all(work.baseline.tests.get(test) == "passed" and test not in run.blind for test in failing):
        run = work.retry(work.tree)
    if run.fault:
        return [run.fault]
    # Dead code often shows itself only once the new code is written, which is after the tests were frozen.
    for name, criterion in strategy.declared.changed.items():
        if name not in work.declared and replay.removed_with_their_code(work, run, name):
            work.declared[name] = criterion
    found = [*_check_failures(work, run, strategy), *_check_presence(work, run, strategy)]
    return [blocker for blocker in found if not work.waived(blocker.code, blocker.waivable)]


def _check_conflict_markers(work: Work) -> Iterator[Blocker]:
    for part in re.split(r"(?m)^diff --git ", work.trees.patch(work.checkpoints.base, work.tree, "-U0")):
        name = re.search(r"(?m)^\+\+\+ b/(.*?)\t?$", part)
        is_marked = all(re.search(rf"(?m)^\+{sign}{{7}}(?: |\r?$)", part) for sign in "<>")
        if name and is_marked and not work.waived("conflict-markers", name[1]):
            fix = f"Resolve the conflict, keeping what each side meant. {WAIVE}"
            yield Blocker("conflict-markers", f"{name[1]} still has the markers of a merge conflict.", fix, name[1])


def _failing(work: Work, run: Run, strategy: Strategy) -> list[str]:
    """A criterion's test is never tolerated."""
    new = set(run.failing_since(work.baseline) if work.checkpoints.tolerates_old_failures else run.failures)
    return [test for test in run.failures if test in new or any(names(name, test) for name in strategy.named)]


def _take_notes(subject: Subject, run: Run, strategy: Strategy) -> None:
    work = subject.code
    for name, criterion in work.declared.items():
        subject.note_fact(f"Changed expectation, declared for {criterion}: {name}.")
        ran = [test for test in work.baseline.named(name) if work.baseline.tests[test] != "skipped"]
        if gone := [test for test in ran if run.tests.get(test, "skipped") == "skipped"]:
            functions = dict.fromkeys(map(family, gone))
            subject.note(f"Under that declaration, these no longer run: {some(functions, _MOST_NAMED)}.")
    if tolerated := sorted(run.failures.keys() - _failing(work, run, strategy)):
        subject.note(f"{counted(len(tolerated), 'test')} failed before the build and still do: {some(tolerated)}.")
    if run.flaky:
        subject.note(f"Flaky, having both failed and passed on this very code: {some(run.flaky)}.")
    for command in run.blind:
        subject.note(
            f"{command} writes no report, so only its exit code was seen. "
            "It is not proven that the named tests ran, or that none was lost or skipped."
        )


def _check_failures(work: Work, run: Run, strategy: Strategy) -> Iterator[Blocker]:
    failing = _failing(work, run, strategy)
    for test in failing:
        what = "The code" if test == EVERYTHING else test
        fault = "does not load" if test in run.unloaded else "fails"
        yield Blocker("test-failing", f"{what} {fault}: {run.failures[test]}", f"Mend the code. {RERUN}")
    if run.failures and not failing and run.exit_code != work.baseline.exit_code:
        message = f"The test command exited {run.exit_code}, not {work.baseline.exit_code} as before the build."
        yield Blocker("run-broken", message, "Run it, and mend what stops it.")


def _check_presence(work: Work, run: Run, strategy: Strategy) -> Iterator[Blocker]:
    baseline, declared = work.baseline, work.declared
    red = work.run(work.checkpoints.red) if work.checkpoints.red else baseline
    gone = {
        blocker.waivable: blocker
        for before, excused in ((baseline, list(declared)), (red, retired(declared, baseline, red)))
        for blocker in lost(work, before, run, excused, _BRING_BACK)
    }
    yield from gone.values()
    for criterion, named in strategy.tests.items():
        for name in named:
            state = state_of(work, run, name)
            told = any(names(name, test) for test in gone if not work.waived(gone[test].code, test))
            if state in ("missing", "skipped") and not told:
                message = f"{criterion} names {name}, which {'is skipped' if state == 'skipped' else 'did not run'}."
                yield Blocker("criterion-untested", message, "Make it run, or correct its name in test-strategy.md.")
