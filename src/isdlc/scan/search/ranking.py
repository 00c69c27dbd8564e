"""Ranks the files that a request will touch, with no model."""

import math
import tomllib
from collections.abc import Mapping
from typing import NamedTuple

from isdlc.project.content import PACKAGED
from isdlc.project.files import read_text
from isdlc.scan.search.history import History
from isdlc.scan.search.index import CodeIndex
from isdlc.scan.search.neighbours import ties_to
from isdlc.scan.search.request import Request, Signals
from isdlc.scan.search.signals import gather
from isdlc.scan.search.table import any_of

CONTENDERS = 60  # those whose order the best file's ties may still change
_REASONS = {
    "mentioned": "is named in the request",
    "traceback": "is in the traceback",
    "module": "is a module that the request names",
    "quoted": "holds text that the request quotes",
    "imports the best": "imports {best}",
    "imported by the best": "is imported by {best}",
    "changes with the best": "often changes with {best}",
}


class Match(NamedTuple):
    path: str
    score: float  # the scores of all files sum to 1
    why: str


def load_weights() -> dict[str, float]:
    return tomllib.loads(read_text(PACKAGED / "scan-weights.toml"))


def weigh(signals: Signals, weights: Mapping[str, float]) -> float:
    return sum(value * weights.get(name, 0) for name, value in signals.items())


def rank(index: CodeIndex, history: History, text: str, top: int) -> list[Match]:
    request, weights = Request(text), load_weights()
    found, echoes = gather(index, request), history.echoes(request.title_words)
    for path in found.keys() & echoes.keys():
        found[path]["past commits"] = echoes[path][0]
    order = sorted(found, key=lambda path: (-weigh(found[path], weights), path))
    if not order:
        return []
    best, companions = order[0], history.companions(order[0])
    ceiling = weigh(found[best], weights)
    for path, ties in ties_to(index, best, order[:CONTENDERS]).items():
        found[path] |= ties | {"changes with the best": companions.get(path, 0)}
    odds = {path: math.exp(min(weigh(found[path], weights) - ceiling, 0)) for path in order}
    total = sum(odds.values())
    return [
        Match(path, round(odds[path] / total, 4), _why(index, request, path, found[path], best, echoes.get(path)))
        for path in sorted(order, key=lambda path: -odds[path])[:top]
    ]


def _why(
    index: CodeIndex, request: Request, path: str, signals: Signals, best: str, echo: tuple[float, str] | None
) -> str:
    number = index.entries[path].number
    reasons = [reason.format(best=best) for signal, reason in _REASONS.items() if signals.get(signal, 0) > 0.3]
    if signals.get("defines"):
        defined = [name for name in request.names if index.files.has(index.files.term("defines", name), number)]
        spelled = (request.spelling(name) for name in sorted(defined, key=len, reverse=True)[:2])
        reasons.insert(0, f"defines {', '.join(spelled)}")
    query = any_of([index.parts.weighted("words", request.words), index.parts.weighted("title", request.title_words)])
    if closest := index.parts.label(query, number):
        reasons.insert(1, f"best match is {closest}")
    if echo and echo[0] > 0.4:
        reasons.insert(1, f'changed by "{echo[1]}"')
    return "; ".join(reasons[:3]) or "shares words with the request"
