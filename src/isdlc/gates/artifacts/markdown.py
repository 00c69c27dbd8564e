"""An artifact as a flat list of blocks. Code fences and comments say nothing."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token


class Span(NamedTuple):
    """Inline text without its markup, and the pieces of it that were in backticks."""

    text: str
    code: tuple[str, ...] = ()

    def names(self) -> list[str]:
        """The paths or tests in a table cell."""
        return list(self.code) or [name.strip() for name in re.split(r"[,;\n]", self.text) if name.strip()]


class Block(NamedTuple):
    kind: Literal["heading", "paragraph", "item", "row"]
    cells: list[Span]
    level: int = 0  # of a heading
    header: tuple[str, ...] = ()  # of a row, in lower case
    depth: int = 0  # how many list items it stands in

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    def cell(self, column: str) -> Span | None:
        """The cell whose header is the pattern, or else contains it as a word."""
        for test in (re.fullmatch, re.search):
            for header, cell in zip(self.header, self.cells, strict=False):
                if test(rf"\b(?:{column})\b", header):
                    return cell
        return None


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("table")


def parse(text: str) -> list[Block]:
    blocks: list[Block] = []
    header: tuple[str, ...] = ()
    row: list[Span] = []
    depth = 0
    tokens = _parser().parse(text)
    for index, token in enumerate(tokens):
        if token.type in ("list_item_open", "list_item_close"):
            depth += token.nesting
        elif token.type == "html_block":
            blocks += _within_html(token.content)
        elif token.type == "inline":
            opener, span = tokens[index - 1], _span(token)
            if opener.type in ("th_open", "td_open"):
                row.append(span)
            elif opener.type == "heading_open":
                blocks.append(Block("heading", [span], int(opener.tag[1])))
            else:
                in_list = index > 1 and tokens[index - 2].type == "list_item_open"
                blocks.append(Block("item" if in_list else "paragraph", [span], depth=depth))
        elif token.type == "tr_close":
            if tokens[index + 1].type == "thead_close":
                header = tuple(cell.text.lower() for cell in row)
            elif any(cell.text for cell in row):
                blocks.append(Block("row", row, header=header))
            row = []
    return blocks


def _within_html(html: str) -> list[Block]:
    """What a reader sees of `<details>` and the like, which a Markdown parser passes over."""
    html = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", html)
    html = re.sub(r"(?i)<li\b[^<>]*>", "\n- ", html)
    html = re.sub(r"(?i)</?(?:summary|p|div|br|tr)\b[^<>]*>", "\n\n", html)
    text = re.sub(r"<[^<>]*>", " ", html).replace("<", "&lt;")
    return parse(re.sub(r"(?m)^[ \t]+", "", text))


def sections(blocks: list[Block], title: str) -> Iterator[tuple[Block, list[Block]]]:
    """Each heading that matches, with everything under it."""
    for start, heading in enumerate(blocks):
        if heading.kind == "heading" and re.search(title, heading.text, re.IGNORECASE):
            end = start + 1
            while end < len(blocks) and not 0 < blocks[end].level <= heading.level:
                end += 1
            yield heading, blocks[start + 1 : end]


def says_something(text: str) -> bool:
    return not re.fullmatch(r"(?i)(?:[\W_]|todo|tbd|tbc|n/a|xxx)*+", text)


def has_content(blocks: list[Block]) -> bool:
    return any(block.kind != "heading" and says_something(block.text) for block in blocks)


def _span(inline: Token) -> Span:
    children = inline.children or []
    # Underscores stay, since `pkg/__init__.py` is a path and not emphasis.
    pieces = [
        "\n"
        if child.type.endswith("break") or child.content.startswith("<br")
        else child.markup
        if child.markup in ("_", "__") and child.nesting
        else child.content
        for child in children
    ]
    return Span("".join(pieces).strip(), tuple(child.content for child in children if child.type == "code_inline"))
