"""Tests that live in source files: Rust's test modules, Vitest's in-source blocks and Python's doctests."""

import ast
import re

_BLOCK = (
    r"(?ms)^#\[cfg\(test\)\]\s*(?:#\[[^\n]*\]\s*)*(?:pub )?mod \w+(?:;|\s*\{.*?^\})\n?"
    r"|^if \(import\.meta\.vitest\) \{.*?^\}\n?"
)
_Documented = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


def tests_in(path: str, text: str | None) -> object:
    """Equal for two versions of a file whose tests are the same."""
    if path.endswith(".py"):
        docstrings = {name: ast.get_docstring(node) or "" for name, node in _documented(_parse(text)).items()}
        return {name: docstring for name, docstring in docstrings.items() if ">>>" in docstring}
    return re.findall(_BLOCK, text or "")


def same_code(path: str, one: str | None, other: str | None) -> bool:
    return graft(path, one, None).split() == graft(path, other, None).split()


def graft(path: str, code: str | None, tests: str | None) -> str:
    """One version's code with another's tests."""
    if not path.endswith(".py"):
        return re.sub(_BLOCK, "", code or "") + "\n" + "\n".join(re.findall(_BLOCK, tests or ""))
    module, donors = _parse(code), _documented(_parse(tests))
    if not module.body:
        return code or ""
    for name, node in _documented(module).items():
        body = node.body[1:] if ast.get_docstring(node) is not None else node.body
        docstring = ast.get_docstring(donors[name], clean=False) if name in donors else None
        node.body = [ast.Expr(ast.Constant(docstring or "")), *body]
    return ast.unparse(module)


def _parse(text: str | None) -> ast.Module:
    try:
        return ast.parse((text or "").removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


def _documented(node: _Documented, name: str = "") -> dict[str, _Documented]:
    found = {name: node}
    for child in node.body:
        if isinstance(child, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            found |= _documented(child, f"{name}.{child.name}")
    return found
