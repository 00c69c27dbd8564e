"""What can be told about a Python test from its source."""

import ast
from functools import lru_cache

from isdlc.gates.results import family

Function = ast.FunctionDef | ast.AsyncFunctionDef


def function_of(source: str | None, test: str) -> Function | None:
    node: ast.Module | ast.ClassDef | Function | None = _module(source or "")
    for name in family(test).split("::")[1:]:
        inside = reversed(node.body if node else [])
        node = next((n for n in inside if isinstance(n, ast.ClassDef | Function) and n.name == name), None)
    return node if isinstance(node, Function) else None


def fingerprint(source: str | None, test: str) -> str | None:
    """The same for a test that was only renamed, moved, reformatted or documented."""
    function = function_of(source, test)
    if not function:
        return None
    body = function.body[1:] if ast.get_docstring(function) else function.body
    return "".join(map(ast.dump, [*function.decorator_list, *body]))


def cannot_fail(source: str | None, test: str) -> bool:
    """It uses nothing: no name, call or import. Behind an import error such a test would still look red."""
    function = function_of(source, test)
    if not function:
        return False
    nodes = (node for statement in function.body for node in ast.walk(statement))
    return not any(isinstance(node, ast.Name | ast.Import | ast.ImportFrom) for node in nodes)


@lru_cache(maxsize=32)
def _module(source: str) -> ast.Module | None:
    try:
        return ast.parse(source.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError):
        return None
