"""Tests that live in source files: Rust's test modules, Vitest's in-source blocks and Python's doctests."""

from typing import TYPE_CHECKING

from isdlc.project.syntax import parse

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Span = tuple[int, int]  # of characters


def tests_in(path: str, text: str | None) -> dict[str, str]:
    """Equal for two versions of a file whose tests are the same."""
    plain = _plain(text)
    tests = {owner: plain[start:end] for owner, (start, end) in _spans(path, plain).items()}
    return {owner: test for owner, test in tests.items() if ">>>" in test or not path.endswith(".py")}


def same_code(path: str, one: str | None, other: str | None) -> bool:
    return graft(path, one, None).split() == graft(path, other, None).split()


def graft(path: str, code: str | None, tests: str | None) -> str:
    """One version's code with another's tests."""
    text, donor = _plain(code), _plain(tests)
    given = {owner: donor[start:end] for owner, (start, end) in _spans(path, donor).items() if start < end}
    is_python = path.endswith(".py")
    for owner, (start, end) in sorted(_spans(path, text).items(), key=lambda pair: pair[1], reverse=True):
        if not is_python:
            text = text[:start] + text[end:]
        elif start == end and owner in given:  # it had no docstring, so one goes on a line before its first statement
            indent = text[text.rfind("\n", 0, start) + 1 : start]
            text = text[:start] + (f"{given[owner]}\n{indent}" if not indent.strip() else "") + text[end:]
        elif start < end:
            text = text[:start] + (given.get(owner) or ("" if tests is None else '""')) + text[end:]
    return text if is_python else "\n".join([text, *given.values(), ""])


def _plain(text: str | None) -> str:
    return (text or "").removeprefix("\ufeff")


def _spans(path: str, text: str) -> dict[str, Span]:
    root = parse(path, text)
    if not root:
        return {}
    if path.endswith(".py"):
        return _docstrings(root, "")
    spans: dict[str, Span] = {}
    start = None
    for node in root.children():
        if node.kind() == "attribute_item":
            is_for_tests = "".join(node.text().split()) == "#[cfg(test)]"
            start = node.range().start.index if is_for_tests and start is None else start
            continue
        condition = node.field("condition") if node.kind() == "if_statement" else None
        if condition and "import.meta.vitest" in condition.text():
            spans[str(len(spans))] = node.range().start.index, node.range().end.index
        elif start is not None and node.kind() == "mod_item":
            spans[str(len(spans))] = start, node.range().end.index
        start = None
    return spans


def _docstrings(body: "SgNode", owner: str) -> dict[str, Span]:
    """Where the docstring of each definition is, or would go."""
    statements = [node for node in body.children() if node.is_named() and node.kind() != "comment"]
    if not statements:
        return {}
    first = statements[0].range()
    has_docstring = [child.kind() for child in statements[0].children()] == ["string"]
    spans = {owner: (first.start.index, first.end.index if has_docstring else first.start.index)}
    for statement in statements:
        definition = statement.field("definition") or statement
        name, inner = definition.field("name"), definition.field("body")
        if name and inner:
            spans |= _docstrings(inner, f"{owner}.{name.text()}")
    return spans
