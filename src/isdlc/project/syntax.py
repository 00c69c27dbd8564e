"""Source code as syntax trees, by ast-grep's grammars."""

from collections.abc import Iterator
from functools import lru_cache
from posixpath import splitext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

GRAMMARS = {
    ".py": "python",
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    ".tsx": "tsx",
    ".go": "go",
    ".rs": "rust",
    ".java": "java",
    ".kt": "kotlin",
    ".rb": "ruby",
    ".php": "php",
    ".cs": "csharp",
    ".c": "c",
    **dict.fromkeys((".cc", ".cpp"), "cpp"),
    ".sh": "bash",
    ".swift": "swift",
    ".scala": "scala",
    **dict.fromkeys((".ex", ".exs"), "elixir"),
}


@lru_cache(maxsize=64)
def parse(path: str, text: str) -> "SgNode | None":
    """None for a language that has no grammar here."""
    from ast_grep_py import SgRoot  # which takes longer to load than most commands take to run

    grammar = GRAMMARS.get(splitext(path)[1])
    if not grammar:
        return None
    return SgRoot(text.removeprefix("\ufeff").encode("utf-8", "replace").decode(), grammar).root()


def walk(node: "SgNode") -> Iterator["SgNode"]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.children())
