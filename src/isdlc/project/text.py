"""Small helpers for putting other people's text into ours."""

import re
import time
from collections.abc import Iterable

# Terminal controls and bidirectional overrides; tab and newline stay.
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def printable(text: str) -> str:
    return text if text.isprintable() else re.sub(_CONTROLS, "", text)


def uncoloured(text: str) -> str:
    """Without the colour codes that come along when a terminal program's output is saved."""
    return re.sub(r"\x1b\[[\d;]*m", "", text)


def one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(printable(line).split())


def clip(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def some(names: Iterable[str], most: int = 10) -> str:
    """Names for a sentence, cut short when there are many."""
    listed = list(names)
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def quoted(text: str) -> str:
    """A block quote, so that no line of the text can pass for one of ours."""
    return "\n".join(f"> {line}".rstrip() for line in printable(text).strip().splitlines())


def inline(text: str) -> str:
    """One line of Markdown in which the text can form no tag and no link."""
    return re.sub(r"(\\*)(<(?=[A-Za-z/!?])|\](?=\())", r"\1\1\\\2", one_line(text))


def table_row(*cells: str) -> str:
    return "| " + " | ".join(inline(cell).replace("|", "\\|") for cell in cells) + " |"


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
