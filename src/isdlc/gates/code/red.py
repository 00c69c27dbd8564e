"""Phase 05: each criterion's test is seen to fail on the code as it was before the work."""

import re
from collections.abc import Iterator

from isdlc.gates.artifacts.strategy import Strategy, read_strategy
from isdlc.gates.blocker import Blocker
from isdlc.gates.code import changed_criteria
from isdlc.gates.code.losses import lost
from isdlc.gates.runs.results import Run, file_of, leaf
from isdlc.gates.sources.python import cannot_fail
from isdlc.gates.subject import Subject
from isdlc.gates.work import Work
from isdlc.project.text import some

RED = ("failed", "unloaded")
DECLARE = 'If a criterion retires or changes it, list it under "Changed expectations" in test-strategy.md.'


def first_run(work: Work) -> Run:
    return work.run(work.checkpoints.red or work.tests_on_old_code)


def red_run(work: Work, name: str) -> Run:
    """The run that speaks for a test: the checkpoint's, unless the test came later."""
    first = first_run(work)
    return work.run(work.tests_on_old_code) if state_of(work, first, name) == "missing" else first


def state_of(work: Work, run: Run, name: str) -> str:
    """failed, unloaded, passed, skipped or missing. Where the runner could not say, it must be in the source."""
    outcomes = {run.tests[test] for test in run.named(name)}
    unseen = not outcomes and (run.unloaded or run.blind)
    if unseen and (file := _file_defining(work, run, name)):
        if run.unloaded_place_of(file):
            return "unloaded"
        outcomes = {run.tests[command] for command in run.blind}
    return next((outcome for outcome in ("failed", "passed", "skipped") if outcome in outcomes), "missing")


def _file_defining(work: Work, run: Run, name: str) -> str | None:
    word = rf"(?<!\w){re.escape(leaf(name))}(?!\w)"
    named = [file_of(name)] if work.source(run.tree, file_of(name)) else []
    files = named or work.trees.changes(work.checkpoints.base, run.tree)
    return next((file for file in files if file == name or re.search(word, work.source(run.tree, file) or "")), None)


def check(subject: Subject) -> Iterator[Blocker]:
    work, strategy = subject.code, read_strategy(subject)
    run = first_run(work)
    if run.fault:
        yield run.fault
        return
    faults = [blocker for name in strategy.named if (blocker := _check_test(work, name, strategy))]
    yield from faults or [*_check_criteria(subject, strategy), *changed_criteria.check(subject)]
    if not work.checkpoints.red:
        yield from _check_others(work, run, strategy)


def _check_test(work: Work, name: str, strategy: Strategy) -> Blocker | None:
    run = red_run(work, name)
    state = state_of(work, run, name)
    owners = ", ".join(criterion for criterion, named in strategy.tests.items() if name in named)
    if state in ("missing", "skipped"):
        fault = "the runner does not find" if state == "missing" else "is skipped"
        new = [test for test in run.tests if test not in work.baseline.tests]
        fix = "Name it as the runner does, and let it run." + (f" The new tests are: {some(new, 6)}." if new else "")
        return Blocker("criterion-untested", f"{owners} names {name}, which {fault}.", fix)
    if state == "unloaded" and cannot_fail(work.source(run.tree, file_of(name)), name):
        message = f"{owners} names {name}, which exercises nothing, so there is no red."
        return Blocker("no-red", message, "Have it call the code and assert the criterion's outcome.")
    return None


def _check_criteria(subject: Subject, strategy: Strategy) -> Iterator[Blocker]:
    work = subject.code
    seen_red = {name for name in strategy.named if state_of(work, red_run(work, name), name) in RED}
    if not seen_red:
        yield Blocker(
            "no-red",
            "There was no red: the named tests pass without the change.",
            "Write tests that fail until the criteria are met. For a pure refactor, with nothing to turn red, "
            "a person runs `isdlc waive --reason WHY`.",
            "every criterion",
        )
        return
    for criterion, named in strategy.tests.items():
        if seen_red.intersection(named):
            continue
        if reason := strategy.declared.already_true.get(criterion):
            subject.note_fact(f"{criterion} was never seen red. It is declared already true: {reason}")
        else:
            yield Blocker(
                "no-red",
                f"{criterion}: its test passes without the change ({named[0]}).",
                "Make it assert the new behaviour. If the criterion only guards today's behaviour, "
                f'add `- {criterion}: WHY` under "## Already true" in test-strategy.md.',
                criterion,
            )


def _check_others(work: Work, run: Run, strategy: Strategy) -> Iterator[Blocker]:
    """Catch now what could not be mended once the tests are frozen."""
    for file, reason in run.unloaded.items():
        if (
            re.match(r"(Syntax|Indentation|Tab)Error", reason)
            and file.endswith(".py")
            and file not in work.baseline.unloaded
        ):
            yield Blocker("test-broken", f"{file} does not parse: {reason}", "That is not a red test. Mend it.")
    for name in strategy.declared.changed:
        if not (work.baseline.named(name) or work.baseline.blind or name in work.checkpoints.declared_before):
            message = f'"Changed expectations" lists {name}, which is not an existing test.'
            yield Blocker("artifact-incomplete", message, "Name it as the runner does, or remove the row.")
    yield from lost(work, work.baseline, run, strategy.declared.changed, DECLARE)
