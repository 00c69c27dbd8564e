"""`skip_if`: comparisons joined by `and` and `or`. They are parsed, and never evaluated as code."""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

Facts = Mapping[str, str | int]
FACTS = {"scope": str, "depth": str, "source": str, "type": str, "priority": str, "files": int}
_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_COMPARISON = re.compile(
    r"""\s*(\w+)\s*(?:([=!]=)=?|([<>]=?))\s*(?:'([^']*)'|"([^"]*)"|([\w-]+))\s*(?:(and\b|&&|or\b|\|\|)(?=\s*\S)|\Z)""",
    re.IGNORECASE,
)


class Comparison(NamedTuple):
    fact: str
    operator: str
    value: str | int


Condition = list[list[Comparison]]  # true if all of any one list are


def parse_condition(text: str) -> Condition:
    condition: Condition = [[]]
    at = 0
    while text[at:].strip():
        found = _COMPARISON.match(text, at)
        if not found:
            raise ValueError(f"expected a comparison such as `scope == 'small'` at `{text[at:].strip()[:30]}`")
        fact, value = found[1].lower(), (found[4] or found[5] or found[6] or "").lower()
        if fact not in FACTS:
            raise ValueError(f"`{fact}` is not one of {', '.join(FACTS)}")
        if not value.isdecimal() if FACTS[fact] is int else found[3]:
            raise ValueError(f"`{fact}` is {'a number' if FACTS[fact] is int else 'text, so use == or !='}")
        condition[-1].append(Comparison(fact, found[2] or found[3], FACTS[fact](value)))
        if (found[7] or "").lower() in ("or", "||"):
            condition.append([])
        at = found.end()
    return condition if condition[0] else []


def holds(condition: Condition, facts: Facts) -> bool:
    return any(all(_OPERATORS[sign](facts[fact], value) for fact, sign, value in group) for group in condition)
