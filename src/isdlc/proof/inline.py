"""Tests that live in source files: Rust's test modules and examples, Vitest's in-source blocks, Python's doctests."""

from typing import TYPE_CHECKING

from isdlc.project.syntax import parse

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_DOCUMENTATION = "///"  # starts the key of a Rust doc comment
Span = tuple[int, int]  # of characters


def tests_in(path: str, text: str | None) -> dict[str, str]:
    """Equal for two versions of a file whose tests are the same."""
    plain = _plain(text)
    tests = {owner: plain[start:end] for owner, (start, end) in _spans(path, plain).items()}
    is_python = path.endswith(".py")
    return {
        owner: test for owner, test in tests.items() if (">>>" in test if is_python else _is_rust_test(owner, test))
    }


def _is_rust_test(owner: str, text: str) -> bool:
    return not owner.startswith(_DOCUMENTATION) or "```" in text


def spans_of_tests(path: str, text: str) -> list[Span]:
    return list(_spans(path, _plain(text)).values())


def same_code(path: str, one: str | None, other: str | None) -> bool:
    return graft(path, one, None).split() == graft(path, other, None).split()


def graft(path: str, code: str | None, tests: str | None) -> str:
    """One version's code with another's tests."""
    text, donor = _plain(code), _plain(tests)
    given = {owner: donor[start:end] for owner, (start, end) in _spans(path, donor).items() if start < end}
    is_python = path.endswith(".py")
    for owner, (start, end) in sorted(_spans(path, text).items(), key=lambda pair: pair[1], reverse=True):
        if owner.startswith(_DOCUMENTATION):
            text = text[:start] + given.get(owner, "") + text[end:]
        elif not is_python:
            text = text[:start] + text[end:]
        elif start == end and owner in given:  # it had no docstring, so one goes on a line before its first statement
            indent = text[text.rfind("\n", 0, start) + 1 : start]
            text = text[:start] + (f"{given[owner]}\n{indent}" if not indent.strip() else "") + text[end:]
        elif start < end:
            text = text[:start] + (given.get(owner) or ("" if tests is None else '""')) + text[end:]
    modules = [test for owner, test in given.items() if not owner.startswith(_DOCUMENTATION)]
    return "\n".join([text.rstrip(), *modules, ""]) if modules and not is_python else text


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
    return spans | (_doc_comments(root, _DOCUMENTATION, list(spans.values())) if path.endswith(".rs") else {})


def _doc_comments(body: "SgNode", owner: str, test_modules: list[Span]) -> dict[str, Span]:
    """Where the doc comment of each Rust item is, or would go."""
    spans: dict[str, Span] = {}
    waiting: dict[str, list[SgNode]] = {"///": [], "//!": []}
    for node in body.children():
        at = node.range().start.index
        if node.kind() == "line_comment" and node.text()[:3] in waiting:
            waiting[node.text()[:3]].append(node)
        elif node.kind().endswith("_item") and "attribute" not in node.kind():
            name = f"{owner}.{' '.join(part.text() for part in map(node.field, ('trait', 'type', 'name')) if part)}"
            if not any(start <= at < end for start, end in test_modules):
                spans[name] = _span_of(waiting["///"], at)
                spans |= _doc_comments(inner, name, test_modules) if (inner := node.field("body")) else {}
            waiting["///"] = []
    return spans | ({owner: _span_of(waiting["//!"], 0)} if waiting["//!"] else {})


def _span_of(comments: list["SgNode"], otherwise: int) -> Span:
    return (comments[0].range().start.index, comments[-1].range().end.index) if comments else (otherwise, otherwise)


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
