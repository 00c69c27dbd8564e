"""A request in words, weighed for searching."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from isdlc.scan.search.words import words_of

Signals = dict[str, float]  # what ties a file to a request

LONGEST_REQUEST = 20_000
_MOST_TERMS = 150
_NAME = r"[A-Za-z_][A-Za-z0-9_]{2,}"
_FILLER = (
    "the and for with that this from when should would into are not can has have its but all than then them they was "
    "were will also like want such which what there here does is it in of to be on as or if an we my do so at by"
)


class Request:
    def __init__(self, text: str) -> None:
        text = re.sub(r"(?s)<!--.*?-->", " ", text[:LONGEST_REQUEST]).strip()
        self.text = text
        self.title = text.partition("\n")[0]
        self.path_words = _words(text)
        # A path speaks of its own file, not of every file that imports it.
        prose, title = (re.sub(r"(?<!\S)\S*[/\\][\w.-]+\.[a-z]{1,4}\b", " ", part) for part in (text, self.title))
        self.words, self.title_words = _words(prose), _words(title)
        self.names, self.title_names = _names(prose), _names(title)

    def spelling(self, name: str) -> str:
        found = re.search(rf"(?i)\b{re.escape(name)}\b", self.text)
        return found[0] if found else name


def _weights(terms: Iterable[str]) -> dict[str, float]:
    return {term: 1 + math.log(count) for term, count in Counter(terms).most_common(_MOST_TERMS)}


def _words(text: str) -> dict[str, float]:
    filler = set(words_of(_FILLER))
    return _weights(word for word in words_of(text) if word not in filler)


def _names(text: str) -> dict[str, float]:
    """Words that look like code: by their shape, or by standing in backticks, before a bracket or beside a dot."""
    shaped = [name for name in re.findall(_NAME, text) if re.search(r"_|.[A-Z]", name)]
    placed = re.findall(rf"(?<=[`.])({_NAME})|({_NAME})(?=[(`]|\.[a-z_])|(?<=[a-z,] )([A-Z][a-z]\w+)", text)
    qualified = re.findall(rf"(?=\b({_NAME}\.{_NAME}))", text)
    return _weights(name.lower() for name in (*shaped, *map("".join, placed), *qualified))
