"""Phase 05's document: which test proves each criterion, and what is declared about the rest."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from isdlc.gates.artifacts.markdown import Block, says_something, sections
from isdlc.gates.artifacts.requirements import CRITERION_ID, criteria, criterion_id
from isdlc.gates.blocker import Blocker
from isdlc.gates.record import Declarations
from isdlc.gates.subject import Subject
from isdlc.project.layout import STRATEGY


class Strategy(NamedTuple):
    tests: dict[str, list[str]]  # by criterion
    declared: Declarations

    @property
    def named(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.tests.values() for name in names))


def read_strategy(subject: Subject) -> Strategy:
    blocks = subject.blocks(STRATEGY)
    changed = [block for _, body in sections(blocks, r"^\W*changed expectations?\W*$") for block in body]
    already = [block for _, body in sections(blocks, r"^\W*already true\W*$") for block in body]
    elsewhere = {id(block) for block in changed + already}
    tests: dict[str, list[str]] = {}
    for criterion, test in _pairs([block for block in blocks if id(block) not in elsewhere]):
        tests.setdefault(criterion, []).append(test)
    reasons = {
        criterion_id(criterion): " ".join(re.sub(CRITERION_ID, "", block.text, count=1).lstrip(" :-").split())
        for block in already
        for criterion in re.findall(rf"^{CRITERION_ID}", block.text)
    }
    return Strategy(tests, Declarations({test: criterion for criterion, test in _pairs(changed)}, reasons))


def strategy_of(subject: Subject) -> Strategy:
    """Empty in a workflow that has none."""
    return read_strategy(subject) if subject.has("strategy") else Strategy({}, Declarations())


def _pairs(blocks: list[Block]) -> Iterator[tuple[str, str]]:
    for row in blocks:
        criterion, test = row.cell("criteri(?:on|a)|ac"), row.cell("tests?|test (?:id|name|case)s?")
        if criterion and test:
            for name in re.findall(CRITERION_ID, criterion.text):
                yield from ((criterion_id(name), entry) for entry in test.names() if says_something(entry))


def check(subject: Subject) -> Iterator[Blocker]:
    strategy = read_strategy(subject)
    known = [criterion.id for criterion in criteria(subject)]
    for name in known:
        if name not in strategy.tests:
            yield Blocker(
                "criterion-untested",
                f"{name} has no test in {subject.path(STRATEGY)}.",
                f"Write one, and add the row `| {name} | path::test_name |` to the Criterion and Test table.",
            )
    declared = strategy.declared
    for name in dict.fromkeys([*strategy.tests, *declared.changed.values(), *declared.already_true]):
        if name not in known:
            yield subject.malformed(STRATEGY, f"names {name}, which is not a criterion", "Use the requirements' ids.")
    for name, reason in declared.already_true.items():
        if not says_something(reason):
            yield subject.malformed(STRATEGY, f"does not say why {name} is already true", "Give the reason.")
