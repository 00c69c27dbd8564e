"""What can be told about a Python test from its source."""

import ast
from functools import lru_cache

from isdlc.gates.runs.results import family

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


def only_adds_tests(before: str | None, after: str | None) -> bool:
    """Every statement is still there, in order, and what is new is only tests and imports, shadowing nothing."""
    old, new = _module(before or ""), _module(after or "")
    return bool(old and new and _extends(old.body, new.body))


def _extends(old: list[ast.stmt], new: list[ast.stmt]) -> bool:
    def imports(body: list[ast.stmt]) -> set[tuple[str, str, str]]:
        found = (node for node in body if isinstance(node, ast.Import | ast.ImportFrom))
        return {(a.asname or a.name, getattr(node, "module", ""), a.name) for node in found for a in node.names}

    waiting = [node for node in reversed(old) if not isinstance(node, ast.Import | ast.ImportFrom)]
    taken = {getattr(node, "name", "") for node in old} | {name for name, _, _ in imports(old)} | {"*"}
    if imports(old) - imports(new) or any(name in taken for name, _, _ in imports(new) - imports(old)):
        return False
    for node in new:
        name = getattr(node, "name", "")
        if waiting and _continues(waiting[-1], node):
            waiting.pop()
        elif not isinstance(node, ast.Import | ast.ImportFrom) and (name in taken or not _is_test(node)):
            return False
    return not waiting


def _continues(old: ast.stmt, new: ast.stmt) -> bool:
    if isinstance(old, ast.ClassDef) and isinstance(new, ast.ClassDef):
        heads = [[c.name, *map(ast.dump, (*c.bases, *c.keywords, *c.decorator_list))] for c in (old, new)]
        return heads[0] == heads[1] and _extends(old.body, new.body)
    return ast.dump(old) == ast.dump(new)


def _is_test(node: ast.stmt) -> bool:
    if isinstance(node, ast.ClassDef):
        return "Test" in node.name
    return isinstance(node, Function) and node.name.startswith("test") and "fixture" not in ast.unparse(node)[:200]


@lru_cache(maxsize=32)
def _module(source: str) -> ast.Module | None:
    try:
        return ast.parse(source.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError):
        return None
