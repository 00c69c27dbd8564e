"""Ranks files by the words that they share with a request (BM25, with a lift for the path)."""

import math
import re
from pathlib import Path
from typing import NamedTuple

from isdlc.scan.files import project_files
from isdlc.scan.kinds import is_prose, is_source

_LARGEST_FILE = 500_000
_MOST_WORDS = 30
_COMMON = (
    "the and for with that this from when should would into are not can add new use has have its but all "
    "than then them they was were will also like want let such"
)


class Match(NamedTuple):
    path: str
    score: float
    why: str


def rank(root: Path, request: str, top: int = 8) -> list[Match]:
    words = _words(request)
    counts: dict[str, tuple[int, dict[str, int]]] = {}
    for path in project_files(root):
        file = root / path
        if (is_source(path) or is_prose(path)) and file.is_file() and file.stat().st_size <= _LARGEST_FILE:
            data = file.read_bytes().lower()
            counts[path] = len(data), {word: n for word in words if (n := data.count(word.encode()))}
    average = sum(size for size, _ in counts.values()) / len(counts) or 1 if counts else 1
    rarity = {
        word: math.log(1 + len(counts) / (0.5 + sum(word in found for _, found in counts.values()))) for word in words
    }
    matches = []
    for path, (size, found) in counts.items():
        damping = 1.2 * (0.25 + 0.75 * size / average)
        scores = {word: rarity[word] * n / (n + damping) for word, n in found.items()}
        scores |= {word: scores.get(word, 0) + rarity[word] / 2 for word in words if word in path.lower()}
        if scores:
            weight = 0.5 if is_prose(path) or "test" in path else 1
            best = sorted(scores, key=scores.__getitem__, reverse=True)[:4]
            matches.append(Match(path, weight * sum(scores.values()), "mentions " + ", ".join(best)))
    return sorted(matches, key=lambda match: -match.score)[:top]


def _words(request: str) -> list[str]:
    words = (word for word in re.findall(r"[^\W\d]\w{2,}", request.lower()) if word not in _COMMON.split())
    singular = (word.removesuffix("s") if len(word) > 4 else word for word in words)
    return list(dict.fromkeys(singular))[:_MOST_WORDS]
