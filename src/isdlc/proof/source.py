"""What can be told about a test from its source, without running it."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from isdlc.project.syntax import parse, walk

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_DEFINITIONS = ("function", "method", "class")  # in the kinds of node that have a name, in every grammar
_IMPORTS = ("import", "use_declaration", "package_clause", "package_declaration")
_CHECKS = r"(?i)assert\w*|expect|raises|to[A-Z]\w*|not|error|errorf|fatal|fatalf|[!=<>]==?"
_WAYS_ROUND = r"(?i)return|catch|except|\w*mock\w*|\w*skip\w*|\|\||or"
_CHECK_OR_DATA = r"""(?:self\.)?assert|expect\(|[{(\["'#]|//|\w+: .*,$"""
COMMON_VALUES = frozenset(("0", "1", "2", '""', "True", "False", "true", "false"))
_CATCHES = r"\b(?:except|catch|finally|recover)\b"


class Definition(NamedTuple):
    line: int
    text: str
    fingerprint: tuple[str, ...]  # the same for a test that was only renamed, moved, reformatted or documented
    uses_something: bool  # it has a name or a call in it, and so could fail

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def numbers(self) -> range:
        """Of its lines."""
        return range(self.line, self.line + len(self.lines))


def find_test(path: str, text: str | None, name: Sequence[str]) -> Definition | None:
    """By its groups and its own name. A subtest that has no definition of its own is found by its parent's."""
    return None if text is None else _find_test(path, text, tuple(name))


@lru_cache(maxsize=4096)
def _find_test(path: str, text: str, name: tuple[str, ...]) -> Definition | None:
    if not name:
        return Definition(1, text.rstrip(), tuple(text.split()), True)
    definitions = _definitions(path, text)
    for depth in range(len(name), 0, -1):
        title = re.sub(r"\([\w, ]*\)$", "", name[depth - 1])
        candidates = definitions.get(name[depth - 1]) or definitions.get(title) or _by_template(definitions, title)
        if candidates:
            groups = "\n".join(name[: depth - 1])
            # Of two with one name in one group, Python keeps the later.
            return _describe(max(reversed(candidates), key=lambda node: _fit(node, groups)), text)
        if path.endswith(".py"):
            break  # the group is a class, and the test is inherited
    return None


@lru_cache(maxsize=32)
def _definitions(path: str, text: str) -> dict[str, list["SgNode"]]:
    """Each function or class by its name, and each call such as `it("title", ...)` by its title."""
    found: dict[str, list[SgNode]] = {}
    root = parse(path, text)
    for node in walk(root) if root else ():
        if title := _title(node):
            found.setdefault(title, []).append(node)
    return found


def _title(node: "SgNode") -> str | None:
    kind = node.kind()
    if "call" in kind and (arguments := node.field("arguments")):
        first, *rest = [child for child in arguments.children() if child.is_named()] or [node]
        has_body = any("func" in child.kind() or "block" in child.kind() for child in (*rest, *node.children()))
        return first.text()[1:-1].replace("\\", "") if "string" in first.kind() and has_body else None
    name = node.field("name") if any(word in kind for word in _DEFINITIONS) and "invocation" not in kind else None
    return name.text() if name else None


def _by_template(definitions: dict[str, list["SgNode"]], title: str) -> list["SgNode"]:
    """For a title such as `adds %i and $b`, and for Go's, which have `_` for each space."""
    for template, nodes in definitions.items():
        pieces = re.split(r"%[a-z#]|\$\{.*?\}|\$[\w.#]+", template)
        if template.replace(" ", "_") == title or (
            pieces[1:] and re.fullmatch(".*".join(map(re.escape, pieces)), title)
        ):
            return nodes
    return []


def _fit(node: "SgNode", groups: str) -> int:
    """How much of its groups' names the titles around a definition give. A helper may add words of its own to them."""
    titles = filter(None, map(_title, node.ancestors()))
    return sum(len(title) for title in titles if title in groups)


def _describe(node: "SgNode", text: str) -> Definition:
    parent = node.parent()
    whole = parent if parent and parent.kind() == "decorated_definition" else node
    first, last = whole.range().start.line, whole.range().end.line
    tokens = list(tokens_of(whole))
    own_name = token_of(str(_title(node)))
    body = node.field("body") or node
    uses_something = any("identifier" in inner.kind() for inner in walk(body))
    lines = text.removeprefix("\ufeff").split("\n")[first : last + 1]
    source = "\n".join(line.rstrip() for line in lines)
    return Definition(first + 1, source, tuple(token for token in tokens if token != own_name), uses_something)


def tokens_of(node: "SgNode", leaving_out: Sequence[str] = ()) -> Iterator[str]:
    """Without comments, docstrings, and the punctuation that formatters add and remove."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        kind, children = node.kind(), node.children()
        if "comment" in kind or _is_docstring(node) or any(word in kind for word in leaving_out):
            continue
        if children and "string" not in kind:
            waiting += reversed(children)
        elif token := token_of(node.text()):
            yield token


def token_of(text: str) -> str:
    return "" if text in (",", ";", "(", ")") else re.sub(r"""["'`\\]""", "", text) or '""'


def _is_docstring(node: "SgNode") -> bool:
    return node.kind() == "expression_statement" and [child.kind() for child in node.children()] == ["string"]


def only_lost_lines(before: Definition, after: Definition) -> bool:
    """Whether whole lines were deleted and nothing else was done, as when an assertion is removed."""
    old, new = (
        ["".join(line.split()).replace("'", '"') for line in one.lines if line.strip()] for one in (before, after)
    )
    remaining = iter(old)
    # Go wants a variable that is no longer used to be called `_`.
    patterns = (re.sub(r"(?<!\w)_(?=[,:=])", r"\\w+", re.escape(line)) for line in new)
    return len(new) < len(old) and all(any(re.fullmatch(one, line) for line in remaining) for one in patterns)


def only_gained_lines(before: str, after: str) -> bool:
    remaining = iter(after.splitlines())
    return all(line in remaining for line in before.splitlines() if line.strip())


def keeps_expectations(path: str, before: str | None, after: str | None) -> bool:
    """Every value and every check of a file is still there, and there is no new way round one."""
    old, new = (parse(path, text or "") for text in (before, after))
    if not (old and new):
        return False

    def values_and_checks(root: "SgNode") -> Counter[str]:
        nodes = (
            node
            for node in walk(root)
            if not any(word in outer.kind() for outer in node.ancestors() for word in _IMPORTS)
        )
        kept = (node for node in nodes if is_value(node) or (node.is_leaf() and re.fullmatch(_CHECKS, node.text())))
        return Counter(token_of(node.text()) for node in kept)

    def ways_round(root: "SgNode") -> int:
        return sum(bool(re.fullmatch(_WAYS_ROUND, token)) for token in tokens_of(root, _IMPORTS))

    return not values_and_checks(old) - values_and_checks(new) and ways_round(new) <= ways_round(old)


def is_value(node: "SgNode") -> bool:
    kind, parent = node.kind(), node.parent()
    is_required_module = bool(parent and (call := parent.parent()) and call.text().startswith("require("))
    is_literal = kind in ("string", "number", "integer", "float", "true", "false") or kind.endswith("_literal")
    return is_literal and kind not in ("func_literal", "composite_literal") and not is_required_module


def only_adds_tests(path: str, before: str | None, after: str | None) -> bool:
    """Whether every statement of a file is still there, and what is new could not reach another test."""
    old, new = parse(path, before or ""), parse(path, after or "")
    return bool(old and new and _extends(old, new, is_new_file=before is None))


def _extends(old: "SgNode", new: "SgNode", is_new_file: bool) -> bool:
    waiting = [node for node in reversed(statements_of(old)) if not is_import(node)]
    taken = {_title(_undecorated(node)) for node in statements_of(old)}
    for node in statements_of(new):
        if waiting and _continues(waiting[-1], node):
            waiting.pop()
        elif not is_import(node) and not is_harmless_addition(node, taken, is_new_file):
            return False
    imported = [
        Counter(token for node in statements_of(root) if is_import(node) for token in tokens_of(node))
        for root in (old, new)
    ]
    return not waiting and not imported[0] - imported[1]


def _continues(old: "SgNode", new: "SgNode") -> bool:
    """The same statement, or the same group with more tests in it."""
    if list(tokens_of(old)) == list(tokens_of(new)):
        return True
    before, after = _group_body(old), _group_body(new)
    if not (before and after):
        return False
    heads = [node.text().replace(body.text(), "").split() for node, body in ((old, before), (new, after))]
    return heads[0] == heads[1] and _extends(before, after, is_new_file=False)


def _group_body(node: "SgNode") -> "SgNode | None":
    inner = _undecorated(node)
    if "class" in inner.kind():
        return inner.field("body")
    is_group = _title(inner) and re.match(r"describe|suite|context", inner.text())
    return next((child for child in walk(inner) if child.kind() == "statement_block"), None) if is_group else None


def is_harmless_addition(node: "SgNode", taken: set[str | None], is_new_file: bool) -> bool:
    """A new test. In a new file, also what only that file can see."""
    inner = _undecorated(node)
    title = _title(inner)
    if is_new_file:
        target = next((child.field("left") for child in inner.children() if "assignment" in child.kind()), None)
        patches_another_module = bool(target and target.kind() != "identifier")
        is_bare_call = "call" in inner.kind() and not title
        return not patches_another_module and not is_bare_call and title not in ("init", "TestMain")
    is_test = "call" in inner.kind() or re.search(r"(?i)test", f"{title} {node.text().partition('(')[0]}")
    return bool(title and is_test) and title not in {*taken, "TestMain"} and "fixture" not in node.text()[:200]


def statements_of(node: "SgNode") -> list["SgNode"]:
    return [one for one in node.children() if one.is_named() and "comment" not in one.kind() and not _is_docstring(one)]


def _undecorated(node: "SgNode") -> "SgNode":
    """The definition or the call that a statement is."""
    if node.kind() == "decorated_definition":
        return node.field("definition") or node
    first = node.children()[0] if node.kind() == "expression_statement" else node
    return first if "call" in first.kind() else node


def is_import(node: "SgNode") -> bool:
    is_require = node.kind() in ("lexical_declaration", "variable_declaration") and "= require(" in node.text()
    return is_require or any(word in node.kind() for word in _IMPORTS)


def changed_around(path: str, before: str | None, after: str | None, tests: Iterable[Sequence[str]]) -> bool:
    """Whether a file would still differ, other than by new tests, if each of these were as it is after."""
    lines = (before or "").split("\n")
    pairs = ((find_test(path, before, name), find_test(path, after, name)) for name in tests)
    rewritten = {old: new for old, new in pairs if old and (not new or new.text != old.text)}
    for old in sorted(rewritten, reverse=True):
        new = rewritten[old]
        if not any(outer.line < old.line < outer.line + len(outer.lines) for outer in rewritten):
            lines[old.line - 1 : old.line - 1 + len(old.lines)] = new.lines if new else []
    return not only_adds_tests(path, "\n".join(lines), after)


def only_gained_checks(before: Definition, after: Definition) -> bool:
    """Whether every line is still there, and what is new comes last, or is an assertion or a row of data."""
    old, new = ([line.strip() for line in one.lines if line.strip(" \t)]};")] for one in (before, after))
    edits = [edit for edit in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if edit[0] != "equal"]

    def is_harmless(kind: str, at: int, _end: int, first: int, last: int) -> bool:
        comes_last = at == len(old) and not any(re.search(_CATCHES, line) for line in new[first:last])
        return kind == "insert" and (comes_last or all(re.match(_CHECK_OR_DATA, line) for line in new[first:last]))

    return bool(edits) and all(is_harmless(*edit) for edit in edits)


def values_in(path: str, text: str | None, lines: Container[int] | None = None) -> set[str]:
    root = parse(path, text or "")
    nodes = filter(is_value, walk(root) if root else ())
    return {token_of(node.text()) for node in nodes if lines is None or node.range().start.line + 1 in lines}


def count_checks(definition: Definition) -> int:
    return sum(bool(re.fullmatch(_CHECKS, token)) for token in definition.fingerprint)
