"""How much a change's own tests catch, of faults that are planted in the lines that it changed."""

import re
from collections import Counter
from collections.abc import Iterator

from isdlc.project.text import counted, some
from isdlc.proof.alone import controls, passing_alone, run_new_tests
from isdlc.proof.expectations import ASSERTION, MISSING_NAME, new_or_edited
from isdlc.proof.failures import is_named
from isdlc.proof.faults import Fault, faults_in
from isdlc.proof.model import Finding, Order, Strength
from isdlc.proof.names import tests_named
from isdlc.proof.planting import catchers, described, on_fault, patch_of, tree_with
from isdlc.proof.reach import nearest_first, words_in
from isdlc.proof.trial import NEW_ON_OLD, Trial
from isdlc.runners.results import TestId

_FEWEST_FAULTS = 4  # a change of fewer lines gets more than one to a line
_SURVIVORS_SHOWN = 3
_WRONG_RESULT = "a wrong result"
_ONLY_THAT_IT_EXISTS = rf"{MISSING_NAME}|hasattr|callable|undefined|is not None"


def likely_orders(trial: Trial) -> list[Order]:
    """The runs that `check_strength` asks for if all goes well."""
    tests = _own_tests(trial)
    faults = _in_changed_lines(trial, tests)[: trial.policy.faults]
    orders = [on_fault(trial, tree_with(trial, fault), tests) for fault in faults]
    return orders and [*controls(trial, trial.change.head, tests), *orders]


def _own_tests(trial: Trial) -> list[TestId]:
    named = (test for name in trial.claim.named for test in tests_named(trial.head, name))
    return [test for test in dict.fromkeys([*named, *new_or_edited(trial)]) if trial.head.outcome(test) == "passed"]


def check_strength(trial: Trial) -> Iterator[Finding]:
    tests = _own_tests(trial)
    faults = _in_changed_lines(trial, tests)
    if not faults:
        return
    if not (tests := passing_alone(trial, trial.head, tests)):
        trial.note("No fault was planted, since the new tests pass only in the checkout or among other files' tests.")
        return
    caught = 0
    survivors: list[Fault] = []
    new = [test for test in tests if is_named(trial, test) or test.family not in trial.base.families]
    budget = trial.policy.faults
    for batch in (faults[:budget], faults[budget : 2 * budget]):
        orders = [on_fault(trial, tree_with(trial, fault), tests) for fault in batch]
        trial.executor.run_together(orders)
        for fault, order in zip(batch, orders, strict=True):
            failing = catchers(trial.run(*order), tests)
            caught += bool(failing)
            survivors += [fault] if failing == [] else []
        # Before tests are called hollow, they get as many chances again.
        if caught or not _should_have_caught(trial, new, survivors):
            break
    if not (planted := caught + len(survivors)):
        return
    trial.strength = Strength(caught, planted, trial.policy.faults)
    if not caught and _should_have_caught(trial, new, survivors):
        yield Finding(
            code="test-hollow",
            level="blocker",
            message=f"The new tests catch none of the {counted(planted, 'fault')} planted in the changed lines, "
            f"such as {survivors[0]}: {some(dict.fromkeys(str(test.family) for test in new), 3)}.",
            fix="Have them assert the exact values that the new code gives.",
            witness=_witness(trial, survivors[0], new[0]),
            subject="the new tests",
            **described(trial, survivors[0]),
        )
    elif caught * 2 <= planted:
        for fault in survivors[:_SURVIVORS_SHOWN]:
            yield Finding(
                code="fault-missed",
                level="hint",
                message=f"The new tests still pass with {fault.kind} here.",
                fix="Assert what this line does, unless that does not matter.",
                witness=_witness(trial, fault, None),
                **described(trial, fault),
            )


def _in_changed_lines(trial: Trial, tests: list[TestId]) -> list[Fault]:
    """The best fault of each line, those that the tests most likely reach first."""
    if not (tests and trial.policy.faults):
        return []
    versions = trial.versions
    added = versions.trees.added_lines(versions.base, versions.head)
    faults = []
    for path in filter(versions.is_product, versions.source_changed):
        before, after = versions.texts(versions.base, path)
        gained = Counter(map(_bare, (after or "").split("\n"))) - Counter(map(_bare, (before or "").split("\n")))
        lines = {number for number, line in added.get(path, {}).items() if _bare(line) in gained}
        faults += [fault for fault in faults_in(path, after or "") if fault.line in lines and not fault.subtle]
    best = list({(fault.path, fault.line): fault for fault in reversed(faults)}.values())[::-1]
    others = [fault for fault in faults if fault not in best] if len(best) < _FEWEST_FAULTS else []
    return [*nearest_first(versions, best, [_text_of(trial, tests)]), *others[: _FEWEST_FAULTS - len(best)]]


def _bare(line: str) -> str:
    """The same for a line that was only moved or reformatted."""
    return re.sub(r"""[\s;,"']""", "", line)


def _text_of(trial: Trial, tests: list[TestId]) -> str:
    found = (
        trial.versions.definition(trial.change.head, test) for test in dict.fromkeys(test.family for test in tests)
    )
    return "\n".join(one[1].text for one in found if one)


def _should_have_caught(trial: Trial, new: list[TestId], faults: list[Fault]) -> bool:
    """Whether these tests are about the changed code, and have not already caught the old code with a wrong value."""
    # One fault alone may change nothing, unless it is in what the code returns.
    if not new or (len(faults) == 1 and faults[0].kind != _WRONG_RESULT):
        return False
    on_old_code = (
        trial.frozen if trial.change.frozen else run_new_tests(trial, NEW_ON_OLD, trial.versions.tests_on_base, new)
    )
    messages = [on_old_code.failures[test].message for test in new if test in on_old_code.failures]
    if any(re.match(ASSERTION, text) and not re.search(_ONLY_THAT_IT_EXISTS, text) for text in messages):
        return False
    is_red = bool(messages) or any(map(on_old_code.load_error_over, new))
    return is_red or bool(words_in(_text_of(trial, new)) & {name for fault in faults for name in fault.owners[:1]})


def _witness(trial: Trial, fault: Fault, test: TestId | None) -> str:
    test = test or next(iter(new_or_edited(trial)), None)
    return f"# With this fault, the test still passes.\n{patch_of(trial, fault)}\n{trial.witness(test and test.family)}"
