"""Finds the small faults that could be planted in a source file. Their kinds are data, in `content/faults.toml`."""

import json
import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from posixpath import splitext
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from isdlc.project.content import PACKAGED
from isdlc.project.syntax import GRAMMARS, parse
from isdlc.proof import inline

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_LOST = "$LOST"
_LARGEST_FILE = 500_000  # characters
# No test should depend on what is logged, and a fault near code that deletes or kills could do harm.
_LEFT_ALONE = (
    r"(?i)\b(?:log|logger|logging|console|warnings|debug|deprecate)\b\s*[.(!]|\b(?:print|println|eprintln)\s*!?\(|"
    r"TYPE_CHECKING|__name__|__version__|version_info|^\s*assert\b|\bsleep\("
)
_HARMFUL = r"(?i)rmtree|unlink|rmdir|rmSync|RemoveAll|remove_dir|remove_file|os\.remove|\bkill(?:pg)?\(|\brm -"
_NOT_RUN = ("decorator", "annotation", "attribute_item", "type", "type_annotation", "literal_type", "macro_invocation")
_FUNCTIONS = ("function", "method", "func_literal", "lambda", "closure")


class Kind(msgspec.Struct, forbid_unknown_fields=True):
    kind: str
    languages: list[str]
    rule: dict[str, Any]
    part: str = ""
    rewrite: str = ""
    returning: dict[str, str] = {}
    swap: dict[str, str] = {}
    subtle: bool = False


class Fault(NamedTuple):
    path: str
    line: int
    kind: str
    subtle: bool
    start: int  # the characters that it replaces
    end: int
    replacement: str
    owners: tuple[str, ...]  # the names of the definitions around it, from the inside out

    def planted_in(self, text: str) -> str:
        text = text.removeprefix("\ufeff")
        return text[: self.start] + self.replacement + text[self.end :]

    @property
    def needs_lost_values(self) -> bool:
        return _LOST in self.replacement

    def for_lost(self, values: Iterable[str]) -> "Fault":
        listed = json.dumps(sorted({value.lower() for value in values}))
        return self._replace(replacement=self.replacement.replace(_LOST, listed))

    def __str__(self) -> str:
        return f"{self.kind} at {self.path}:{self.line}"


@cache
def _kinds() -> list[Kind]:
    return msgspec.convert(tomllib.loads((PACKAGED / "faults.toml").read_text("utf-8"))["faults"], list[Kind])


def can_plant_in(path: str) -> bool:
    grammar = GRAMMARS.get(splitext(path)[1])
    return not path.endswith((".d.ts", ".min.js")) and any(grammar in kind.languages for kind in _kinds())


@lru_cache(maxsize=128)
def faults_in(path: str, text: str) -> list[Fault]:
    """In the order of their kinds, and within a kind from the end, since a function's main path tends to come last."""
    root = parse(path, text) if can_plant_in(path) and len(text) <= _LARGEST_FILE else None
    if not root:
        return []
    lines, tests = text.split("\n"), inline.spans_of_tests(path, text)
    found = []
    for kind in _kinds():
        matches = root.find_all(**kind.rule) if GRAMMARS[splitext(path)[1]] in kind.languages else []
        for match in reversed(matches):
            if not (edit := _edit(kind, match)):
                continue
            node, replacement = edit
            start, end, line = node.range().start.index, node.range().end.index, node.range().start.line
            is_in_test = any(first <= start < last for first, last in tests)
            if not (is_in_test or re.search(_LEFT_ALONE, lines[line]) or _is_off_limits(node)):
                found.append(Fault(path, line + 1, kind.kind, kind.subtle, start, end, replacement, owners_of(node)))
    # Two kinds may make the same edit.
    return list({(fault.start, fault.replacement): fault for fault in reversed(found)}.values())[::-1]


def _edit(kind: Kind, match: "SgNode") -> "tuple[SgNode, str] | None":
    """The node to replace, and its new text."""
    if kind.swap:
        tokens = (token for token in (match, *match.children()) if token.is_leaf() or token is match)
        return next(((token, kind.swap[token.text()]) for token in tokens if token.text() in kind.swap), None)
    children = [child for child in match.children() if child.is_named() and "comment" not in child.kind()]
    ends = {"": [match], "first": children[:1], "last": children[-1:]}
    node = next(iter(ends[kind.part]), None) if kind.part in ends else match.field(kind.part)
    result = _result_type(match) if kind.returning else ""
    rewrite = next((text for pattern, text in kind.returning.items() if re.fullmatch(pattern, result)), kind.rewrite)
    return (node, rewrite.replace("$NODE", node.text())) if node and rewrite else None


def _function_around(node: "SgNode") -> "SgNode | None":
    return next((outer for outer in node.ancestors() if _is_function(outer)), None)


def _is_function(node: "SgNode") -> bool:
    return any(word in node.kind() for word in _FUNCTIONS) and node.field("body") is not None


def _result_type(node: "SgNode") -> str:
    """Of the function around a node. Of several results, the first."""
    function = _function_around(node)
    declared = function and (function.field("result") or function.field("return_type") or function.field("type"))
    return declared.text().strip("()").split(",")[0].rpartition(" ")[2] if declared else ""


def _is_off_limits(node: "SgNode") -> bool:
    if any(outer.kind() in _NOT_RUN for outer in node.ancestors()):
        return True
    return bool(re.search(_HARMFUL, (_function_around(node) or node).text()))


def owners_of(node: "SgNode") -> tuple[str, ...]:
    """The functions and classes around a node. Outside a function, what it is assigned to counts as well."""
    names = []
    for outer in node.ancestors():
        is_definition = _is_function(outer) or "class" in outer.kind() or outer.kind() == "impl_item"
        is_assignment = re.search("assignment|declarator|_spec$|const_item|static_item|^pair$", outer.kind())
        if is_definition or (is_assignment and not _function_around(outer)):
            name = outer.field("name") or outer.field("left") or outer.field("key") or outer.field("type")
            names += re.findall(r"\w+", name.text())[-1:] if name else []
    return tuple(names)
