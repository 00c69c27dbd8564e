"""Definitions, by each language's grammar, and what a file imports."""

import re
from posixpath import dirname, normpath, splitext
from typing import NamedTuple

from isdlc.project.kinds import LANGUAGES
from isdlc.project.syntax import GRAMMARS, parse

_SCRIPT = ("function_declaration", "method_definition", "class_declaration", "generator_function_declaration")
_TYPED = (*_SCRIPT, "interface_declaration", "type_alias_declaration", "enum_declaration", "abstract_class_declaration")
_KINDS = {
    "python": ("function_definition", "class_definition"),
    "javascript": (*_SCRIPT, "variable_declarator"),
    **dict.fromkeys(("typescript", "tsx"), (*_TYPED, "variable_declarator")),
    "go": ("function_declaration", "method_declaration", "type_spec"),
    "rust": ("function_item", "struct_item", "enum_item", "trait_item", "macro_definition"),
    "java": ("method_declaration", "class_declaration", "interface_declaration", "enum_declaration"),
}


class Definition(NamedTuple):
    name: str
    owner: str  # the class or function around it
    line: int
    text: str  # without the definitions inside it


def definitions(path: str, text: str) -> list[Definition]:
    kinds = _KINDS.get(GRAMMARS.get(splitext(path)[1], ""))
    if not (kinds and (root := parse(path, text))):
        return []
    spans = []
    for node in root.find_all(any=[{"kind": kind} for kind in kinds]):
        name, place = node.field("name"), node.range()
        if name and (node.kind() != "variable_declarator" or place.start.column <= len("export const ")):
            spans.append((name.text(), place.start.line, place.end.line + 1))
    lines = text.split("\n")
    found, around = [], [("", len(lines))]
    for (title, start, end), following in zip(spans, [*spans[1:], ("", len(lines), 0)], strict=False):
        while len(around) > 1 and around[-1][1] <= start:
            around.pop()
        own = lines[start : max(start + 1, min(end, following[1]))]
        found.append(Definition(title, around[-1][0], start + 1, "\n".join(own)))
        around.append((title, end))
    return found


def imported(path: str, text: str) -> set[str]:
    """As slash-separated names, to be compared with `import_names`."""
    folder = dirname(path)
    match splitext(path)[1]:
        case ".py":
            found = {name.replace(".", "/") for name in re.findall(r"\n[ \t]*import ([\w.]+)", "\n" + text)}
            for dots, module, members in re.findall(r"from (\.*)([\w.]*) import (\([^)]*|.*)", text):
                start = normpath("/".join([folder or ".", *[".."] * (len(dots) - 1)])) + "/" if dots else ""
                base = normpath(start + module.replace(".", "/"))
                found |= {base, *(normpath(f"{base}/{member}") for member in re.findall(r"\b[a-z_]\w*", members))}
            return found
        case ".go":
            packages = re.findall(r'"([\w.-]+(?:/[\w.-]+)+)"', text.partition("\nfunc ")[0])
            return {"/".join(name.split("/")[cut:]) for name in packages for cut in range(1, name.count("/") + 1)}
        case ".rs":
            used = [name.split("::") for name in re.findall(r"\b(?:crate|super)::([\w:]+)", text)]
            declared = {normpath(f"{folder or '.'}/{name}") for name in re.findall(r"\bmod (\w+);", text)}
            return declared | {"/".join(parts[:cut]) for parts in used for cut in range(1, len(parts) + 1)}
        case ".java":
            return {name.replace(".", "/") for name in re.findall(r"import (?:static )?([\w.]+)", text)}
        case suffix if suffix in LANGUAGES:
            relative = re.findall(r"""(?:from|import|require)\s*\(?['"](\.[^'"]*)""", text)
            return {re.sub(r"\.[cm]?[jt]sx?$", "", normpath(f"{folder or '.'}/{name}")) for name in relative}
    return set()


def import_names(path: str) -> set[str]:
    """The names under which other files would import this one."""
    stem = dirname(path) if path.endswith(".go") else re.sub(r"/(?:__init__|index|mod)$", "", splitext(path)[0])
    parts = stem.split("/")
    roots = [cut for cut in range(len(parts)) if not cut or parts[cut - 1] in ("src", "lib", "java")]
    return {"/".join(parts[cut:]) for cut in (*roots, *range(len(parts) - 1))}
