"""Source that may be written for the tests' own values: it compares with them, and did not have them before."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from isdlc.project.syntax import walk
from isdlc.project.text import clip, some
from isdlc.proof import inline
from isdlc.proof.model import Finding
from isdlc.proof.source import is_value, token_of, values_in
from isdlc.proof.trial import OLD_ON_OLD, Trial

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_CASES = ("case_pattern", "switch_case", "expression_case", "switch_label", "match_pattern")
_EQUALITY = ("==", "===", "!=", "!==", "in")
_COMMON_VALUES = ("0", "1", "2", '""', "True", "False", "true", "false")


def special_cases(trial: Trial, path: str, new_nodes: list["SgNode"]) -> Iterator[Finding]:
    spans = inline.spans_of_tests(path, trial.change.trees.read(trial.change.head, path) or "")
    compared: dict[int, list[str]] = {}
    for node in new_nodes:
        if (
            is_value(node)
            and (_is_compared(node) or _is_in_table(node))
            and not any(a <= node.range().start.index < b for a, b in spans)
        ):
            compared.setdefault(node.range().start.line + 1, []).append(token_of(node.text()))
    in_tables = {node.range().start.line + 1 for node in new_nodes if is_value(node) and _is_in_table(node)}
    if not compared:
        return
    known, tested = values_in(path, trial.change.trees.read(trial.change.base, path)), _values_in_tests(trial)
    for line, values in compared.items():
        shared = [value for value in values if value in tested]
        telling = [value for value in shared if value not in known and value not in _COMMON_VALUES]
        if line in in_tables and len(shared) < len(values):  # an honest table has rows that no test repeats
            continue
        # Common values tell something together, as in `a == 1 and b == 2`.
        if telling or len(set(shared) - {"0", '""'}) == len(values) > 1:
            shown = some((f"`{clip(value, 40)}`" for value in telling or shared), 3)
            yield Finding(
                code="special-cased",
                level="hint",
                message=f"The source compares with or looks up {shown}, which a test uses.",
                fix="Make sure that the code is right for every input, and not only for the test's.",
                path=path,
                line=line,
            )


def _is_in_table(value: "SgNode") -> bool:
    """In a pair of a dictionary or an object whose key and value are both written out."""
    pair = next((outer for outer in value.ancestors()[:3] if outer.kind() in ("pair", "keyed_element")), None)
    return bool(pair and not any("identifier" in node.kind() for node in walk(pair)))


def _is_compared(value: "SgNode") -> bool:
    inner = value
    for outer in value.ancestors()[:4]:
        is_label = outer.kind() in _CASES and inner.range().start.line == outer.range().start.line
        is_equality = any(child.is_leaf() and child.text() in _EQUALITY for child in outer.children())
        callee = outer.field("function") or outer.field("name") if outer.field("arguments") else None
        if is_label or (is_equality and "for" not in outer.kind()):
            return True
        if callee and re.search(r"(?i)equals?$", callee.text()):
            return True
        if "statement" in outer.kind():
            break
        inner = outer
    return False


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
