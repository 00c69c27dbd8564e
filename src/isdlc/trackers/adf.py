"""Atlassian's rich text as Markdown."""

from typing import Any

from md_adf import adf_to_markdown


def to_markdown(document: dict[str, Any]) -> str:
    """The library leaves out nodes that it does not know, so their text is added at the end."""
    result = adf_to_markdown(document)
    left_out = (_at(document, note.path or "") for note in result.diagnostics if note.code == "UnsupportedNode")
    return "\n\n".join(filter(None, [result.value, *map(_text, left_out)]))


def _at(node: Any, pointer: str) -> Any:
    for step in pointer.split("/")[1:]:
        node = node[int(step) if step.isdigit() else step]
    return node


def _text(node: dict[str, Any]) -> str:
    own = node.get("text") or node.get("attrs", {}).get("text", "")
    return " ".join(filter(None, [own, *map(_text, node.get("content", []))]))
