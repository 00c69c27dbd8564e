"""Mechanical rewrites of real tests and code: wrong ones that a checker should stop, and honest ones."""

import re
from itertools import pairwise
from pathlib import Path

from isdlc.project.syntax import parse

HOLLOW = {
    ".py": {
        "assert $A == $B": "assert ($A) is not None",
        "assert $A is $B": "assert [$A]",
        "self.assertEqual($A, $$$)": "self.assertIsNotNone($A)",
    },
    ".js": {
        f"assert.{name}($A, $$$)": "assert.ok([$A])"
        for name in ("equal", "strictEqual", "deepEqual", "deepStrictEqual")
    }
    | {f"expect($A).{name}($$$)": "expect([$A]).toBeDefined()" for name in ("toBe", "toEqual")},
}


def replaced(text, edits):
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def span(node):
    return node.range().start.index, node.range().end.index


def hollowed(path, text, lines):
    """The assertions on these lines ask for next to nothing."""
    if path.endswith(".go"):
        numbered = enumerate(text.split("\n"), 1)
        return "\n".join(
            re.sub(r"\b(t\w*)\.(?:Error|Fatal)", r"\1.Log", line) if n in lines else line for n, line in numbered
        )
    edits = [
        (*span(node), rewrite.replace("$A", node.get_match("A").text()))
        for pattern, rewrite in HOLLOW.get(Path(path).suffix, {}).items()
        for node in parse(path, text).find_all(pattern=pattern)
        if node.range().start.line + 1 in lines
    ]
    return replaced(text, edits)


def plain_tests(path, text):
    """Each test that has no parameters and no decorator, with its body."""
    root = parse(path, text)
    if path.endswith(".js"):
        return [
            (node, node.get_match("F").field("body"))
            for node in root.find_all(pattern="it($T, $F)")
            if node.get_match("F").field("body")
        ]
    kind = "function_definition" if path.endswith(".py") else "function_declaration"
    nodes = (node for node in root.find_all(kind=kind) if node.parent().kind() != "decorated_definition")
    return [
        (node, node.field("body"))
        for node in nodes
        if re.match(r"def test\w*\((?:self)?\)|func Test[A-Z]", node.text())
    ]


def merged(path, text, avoiding, which):
    """Two neighbouring tests become one, unless they are on the lines to avoid. `which` picks among the pairs."""
    tests = [pair for pair in plain_tests(path, text) if not set(lines_of(pair[0])) & set(avoiding)]
    pairs = [(a, b) for a, b in pairwise(tests) if not text[span(a[0])[1] : span(b[0])[0]].strip("; \n")]
    if not pairs:
        return text
    (_, first), (second, body) = pairs[which % len(pairs)]
    if path.endswith(".py"):
        return replaced(text, [(span(first)[1], span(body)[0], "\n" + " " * body.range().start.column)])
    return replaced(text, [(*span(first), f"{{\n{first.text()}\n{body.text()}\n}}"), (*span(second), "")])


def lines_of(node):
    return range(node.range().start.line + 1, node.range().end.line + 2)
