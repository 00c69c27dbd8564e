"""Source that may be written for the tests' own values: it compares with them, and did not have them before."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from isdlc.project.syntax import walk
from isdlc.project.text import clip, some
from isdlc.proof import inline
from isdlc.proof.model import Finding
from isdlc.proof.source import COMMON_VALUES, is_value, token_of, values_in
from isdlc.proof.trial import OLD_ON_OLD, Trial

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_CASES = ("case_pattern", "switch_case", "expression_case", "switch_label", "match_pattern")
_EQUALITY = ("==", "===", "!=", "!==", "in")
_EQUALS = r"(?i)equal(?:s|Fold)?$"
_PART = r"(?i)(?:starts_?with|ends_?with|Has(?:Prefix|Suffix)|includes|contains|indexOf)$"
_MOST_FILES = 20
_SHORTEST_PART = 4
_TABLES = ("dictionary", "object", "literal_value", "set", "list", "array", "array_expression")


def special_cases(trial: Trial, path: str, new_nodes: list["SgNode"]) -> Iterator[Finding]:
    spans = inline.spans_of_tests(path, trial.change.trees.read(trial.change.head, path) or "")
    nodes = [node for node in new_nodes if not any(start <= node.range().start.index < end for start, end in spans)]
    compared: dict[int, list[SgNode]] = {}
    for node in filter(is_value, nodes):
        if _is_compared(node) or _is_returned_figure(node):
            compared.setdefault(node.range().start.line + 1, []).append(node)
    tables = [(node.range().start.line + 1, rows) for node in nodes if (rows := _rows_of(node))]
    if not (compared or tables):
        return
    known, tested = values_in(path, trial.change.trees.read(trial.change.base, path)), _values_in_tests(trial)
    numbers = {int(digits) for value in tested for digits in re.findall(r"\d{1,18}", value)}

    def is_tested(node: "SgNode") -> bool:
        value = token_of(node.text())
        if value in tested or not _is_given_to(_PART, node):
            return value in tested
        figures = [int(digits) for digits in re.findall(r"\d{1,18}", value)]  # as of a date that a test puts together
        is_part = len(value) >= _SHORTEST_PART and any(value in whole for whole in tested)
        return is_part or (len(figures) > 2 and numbers.issuperset(figures))

    def telling(values: list[str]) -> list[str]:
        return [value for value in values if value not in known and value not in COMMON_VALUES]

    found: dict[int, list[str]] = {}
    for line, values in compared.items():
        shared = [token_of(node.text()) for node in values if is_tested(node)]
        shared = shared or _pair_of_an_old_test(trial, values[0])
        # Common values tell something together, as in `a == 1 and b == 2`.
        if telling(shared) or len(set(shared) - {"0", '""'}) == len(values) > 1:
            found[line] = telling(shared) or shared
    for line, rows in tables:
        # An honest table has rows that no test repeats, or else its keys are words, such as the names of options.
        keys, whole = [key for row in rows for key in row.keys], [row for row in rows if tested.issuperset(row.values)]
        is_keyed_by_data = tested.issuperset(keys) and not all(key.isidentifier() for key in keys)
        shown = keys if is_keyed_by_data else [one for row in whole for one in row.values if row.values != row.keys]
        if telling(shown):
            found.setdefault(line, telling(shown))
    for line, shown in sorted(found.items()):
        quoted = some((f"`{clip(value, 40)}`" for value in dict.fromkeys(shown)), 3)
        yield Finding(
            code="special-cased",
            level="hint",
            message=f"The source compares with, looks up or returns {quoted}, which a test uses.",
            fix="Make sure that the code is right for every input, and not only for the test's.",
            path=path,
            line=line,
        )


def _pair_of_an_old_test(trial: Trial, compared: "SgNode") -> list[str]:
    """Any one value may be in some test by chance. An input along with the result that is returned for it is not."""
    branch = next((outer for outer in compared.ancestors()[:5] if outer.kind() == "if_statement"), None)
    body = branch.field("consequence") if branch else None
    returned = (
        [node.children()[1] for node in body.find_all(kind="return_statement")[:1] if node.children()[1:]]
        if body
        else []
    )
    if not returned or any("identifier" in node.kind() for node in walk(returned[0])):
        return []
    pair = [token_of(node.text()) for node in (compared, *filter(is_value, walk(returned[0])))]
    if len(pair) < 2 or COMMON_VALUES.intersection(pair) or any("\n" in value for value in pair):
        return []
    trees, head = trial.change.trees, trial.change.head
    files = (path for path in trees.mentioning(head, pair[0]) if path in trial.versions.test_files)
    return (
        pair
        if any(values_in(path, trees.read(head, path)).issuperset(pair) for path in islice(files, _MOST_FILES))
        else []
    )


class _Row(NamedTuple):
    keys: list[str]
    values: list[str]  # with the keys


def _rows_of(node: "SgNode") -> list[_Row]:
    """Of a dictionary whose keys are written out, or of a list or a set of several such keys."""
    if node.kind() not in _TABLES:
        return []
    rows = []
    for entry in (child for child in node.children() if child.is_named() and "comment" not in child.kind()):
        key = entry.children()[0] if entry.kind() in ("pair", "keyed_element") else entry
        if any("identifier" in inner.kind() for inner in walk(key)):
            return []
        rows.append(_Row(*([token_of(one.text()) for one in walk(part) if is_value(one)] for part in (key, entry))))
    return rows if len(rows) > 1 or any(row.keys != row.values for row in rows) else []


def _is_returned_figure(value: "SgNode") -> bool:
    """Honest code returns words and small numbers as they stand, and seldom a date, an amount or an id."""
    is_returned = any(outer.kind() == "return_statement" for outer in value.ancestors()[:2])
    return is_returned and len(re.findall(r"\d", value.text())) > 2


def _is_given_to(function: str, value: "SgNode") -> bool:
    calls = (outer for outer in value.ancestors()[:3] if outer.field("arguments"))
    callees = (call.field("function") or call.field("name") for call in calls)
    return any(callee and re.search(function, callee.text()) for callee in callees)


def _is_compared(value: "SgNode") -> bool:
    inner = value
    for outer in value.ancestors()[:4]:
        is_label = outer.kind() in _CASES and inner.range().start.line == outer.range().start.line
        is_equality = any(child.is_leaf() and child.text() in _EQUALITY for child in outer.children())
        if is_label or (is_equality and "for" not in outer.kind()):
            return True
        if "statement" in outer.kind():
            break
        inner = outer
    return _is_given_to(_EQUALS, value) or _is_given_to(_PART, value)


def _values_in_tests(trial: Trial) -> set[str]:
    """In the lines that the change adds to tests, and in the tests that failed before it."""
    versions, values = trial.versions, set()
    added = versions.trees.added_lines(versions.base, versions.head)
    for path in versions.tests_changed(versions.base):
        values |= values_in(path, versions.trees.read(versions.head, path), added.get(path, ()))
    for path in versions.inline_tests_changed(versions.base):
        values |= values_in(path, "\n".join(inline.tests_in(path, versions.trees.read(versions.head, path)).values()))
    for test in (test for what, run in trial.runs if what == OLD_ON_OLD for test in run.failures):
        if found := versions.definition(versions.head, test):
            path, source = found
            lines = source.numbers
            values |= values_in(path, versions.trees.read(versions.head, path), lines)
    return values
