"""Test code that could bear on the tests of other files: it acts on loading, or changes something that it imported."""

import re
from collections import Counter
from typing import TYPE_CHECKING

from isdlc.project.syntax import parse, walk
from isdlc.proof.source import is_harmless_addition, is_import, statements_of, tokens_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_GLOBALS = ("global", "globalThis", "process")
_PATCH = r"setattr\(|Object\.(?:assign|defineProperty)\(|.*\bpatch\b.*\.start\(\)"
_MUTATION = r"(\w+)[\w.]*\.(?:update|clear|append|extend|insert|pop|setdefault|push|splice)\("
_BLOCK = r"(?:if|try|with|for|while)_statement"
_ONLY_FOR_ITS_FILE = r"if __name__|pytest\.(?:importorskip|skip)\("


def differs_in_side_effects(path: str, before: str | None, after: str | None) -> bool:
    old, new = parse(path, before or ""), parse(path, after or "")
    return not (old and new) or _side_effects(old) != _side_effects(new)


def _side_effects(root: "SgNode") -> Counter[tuple[str, ...]]:
    imported = {*_GLOBALS, *(token for node in walk(root) if is_import(node) for token in tokens_of(node))}
    changes = (node for node in walk(root) if _changes_any_of(imported, node))
    return Counter(tuple(tokens_of(node)) for node in (*filter(_acts_on_loading, statements_of(root)), *changes))


def _acts_on_loading(node: "SgNode") -> bool:
    if is_import(node) or re.match(_ONLY_FOR_ITS_FILE, node.text()):
        return False
    if re.match(_BLOCK, node.kind()):
        return any(inner.kind() == "expression_statement" and _acts_on_loading(inner) for inner in walk(node))
    return not is_harmless_addition(node, set(), is_new_file=True)


def _changes_any_of(names: set[str], node: "SgNode") -> bool:
    if "assignment" in node.kind() and (target := node.field("left")):
        owner = re.match(r"(\w+)[.\[]", target.text())
    elif "call" in node.kind():
        if re.match(_PATCH, node.text()):
            return True
        owner = re.match(_MUTATION, node.text())
    else:
        return False
    return bool(owner and owner[1] in names)
