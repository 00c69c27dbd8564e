"""Phase 05: each criterion's test is seen to fail on the code as it was before the work."""

import re
from collections.abc import Iterator

from isdlc.gates import runs
from isdlc.gates.blocker import Blocker
from isdlc.gates.python_tests import cannot_fail
from isdlc.gates.results import Run, family, file_of
from isdlc.gates.strategy import Strategy, read_strategy
from isdlc.gates.subject import Subject
from isdlc.gates.work import Work


def red_tree(work: Work) -> str:
    """Today's tests on the code from before the work."""
    base = work.checkpoints.base
    code = [path for path in work.changes_since(base) if not work.belongs_with_tests(path)]
    return work.trees.restore(work.tree, base, code)


def red_runs(subject: Subject) -> dict[str, Run]:
    """For each named test, the run that speaks for it: the checkpoint's, unless the test came later."""
    work = subject.code
    first = work.run(work.checkpoints.red or red_tree(work))
    return {
        name: first if not first.report or state_of(work, first, name) != "missing" else work.run(red_tree(work))
        for name in read_strategy(subject).named
    }


def state_of(work: Work, run: Run, name: str) -> str:
    """failed, unloaded, passed, skipped or missing."""
    outcomes = {run.tests[test] for test in run.named(name)}
    if outcomes:
        return next(outcome for outcome in ("failed", "passed", "skipped") if outcome in outcomes)
    word = re.escape(re.split(r"::|\.", family(name))[-1])
    files = [run.unloaded_file_of(name)] if "/" in name or ".py" in name else list(run.unloaded)
    sources = (work.source(run.tree, file) for file in files if file)
    return "unloaded" if any(re.search(rf"\b{word}\b", source or "") for source in sources) else "missing"


def check(subject: Subject) -> Iterator[Blocker]:
    work = subject.code
    strategy = read_strategy(subject)
    frozen = work.checkpoints.red
    run = work.run(frozen or red_tree(work))
    if blocker := runs.trouble(run, work.settings.tests):
        yield blocker
    elif not run.report:
        if not run.exit_code:
            yield _no_red()
    else:
        yield from _check_criteria(subject, strategy)
        if not frozen:
            yield from _check_others(work, run, strategy)


def _check_criteria(subject: Subject, strategy: Strategy) -> Iterator[Blocker]:
    work = subject.code
    by_name = red_runs(subject)
    states = {name: state_of(work, run, name) for name, run in by_name.items()}
    faults = [blocker for name, run in by_name.items() for blocker in _check_test(work, run, name, states, strategy)]
    yield from faults
    unproven = [
        criterion
        for criterion, named in strategy.tests.items()
        if not any(states[name] in ("failed", "unloaded") for name in named)
    ]
    if faults:
        return
    if len(unproven) == len(strategy.tests):
        yield _no_red()
        return
    for criterion in unproven:
        if reason := strategy.declared.already_true.get(criterion):
            subject.note(f"{criterion} was never seen red. It is declared already true: {reason}")
        else:
            yield Blocker(
                "no-red",
                f"{criterion}: its test passes without the change ({strategy.tests[criterion][0]}).",
                "Make it assert the new behaviour. If the criterion only guards today's behaviour, "
                f'add `- {criterion}: WHY` under "## Already true" in test-strategy.md.',
                criterion,
            )


def _check_test(work: Work, run: Run, name: str, states: dict[str, str], strategy: Strategy) -> Iterator[Blocker]:
    owners = ", ".join(criterion for criterion, named in strategy.tests.items() if name in named)
    if states[name] in ("missing", "skipped"):
        fault = "the runner does not find" if states[name] == "missing" else "is skipped"
        fix = "Name it as the runner does (`path::Class::test_name`), and let it run."
        yield Blocker("criterion-untested", f"{owners} names {name}, which {fault}.", fix)
    elif cannot_fail(work.source(run.tree, file_of(name)), name):
        message = f"{owners} names {name}, which exercises nothing, so there is no red."
        yield Blocker("no-red", message, "Have it call the code and assert the criterion's outcome.")


def _check_others(work: Work, run: Run, strategy: Strategy) -> Iterator[Blocker]:
    """Catch now what could not be mended once the tests are frozen."""
    for file, reason in run.unloaded.items():
        if re.match(r"(Syntax|Indentation|Tab)Error", reason) and file not in work.baseline.unloaded:
            yield Blocker("test-broken", f"{file} does not parse: {reason}", "That is not a red test. Mend it.")
    for name in strategy.declared.changed:
        if not work.baseline.named(name):
            message = f'"Changed expectations" lists {name}, which is not an existing test.'
            yield Blocker("artifact-incomplete", message, "Name it as the runner does, or remove the row.")
    yield from runs.lost(work, work.baseline, run, strategy.declared.changed, runs.DECLARE)


def _no_red() -> Blocker:
    return Blocker(
        "no-red",
        "There was no red: the named tests pass without the change.",
        "Write tests that fail until the criteria are met. For a pure refactor, with nothing to turn red, "
        "a person runs `isdlc waive --reason WHY`.",
        "every criterion",
    )
