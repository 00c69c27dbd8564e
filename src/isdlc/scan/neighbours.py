"""From a file to those around it: its importers, what it imports, and its tests."""

from posixpath import basename, dirname

from isdlc.scan.index import CodeIndex, any_of
from isdlc.scan.signals import Signals
from isdlc.scan.symbols import import_names, imported

_MOST_IMPORTERS = 500


def importers(index: CodeIndex, path: str) -> list[str]:
    query = any_of([index.files.term("imports", name) for name in import_names(path)])
    return [
        index.paths[number] for number, _ in index.files.best(query, _MOST_IMPORTERS) if index.paths[number] != path
    ]


def ties_to(index: CodeIndex, best: str, candidates: list[str]) -> dict[str, Signals]:
    """A change that spans files tends to stay near its main one."""
    users = set(importers(index, best))
    used = imported(best, index.read(best))
    return {
        path: {
            "imports the best": (path in users) / (1 + len(users) / 20),
            "imported by the best": bool(used & import_names(path)),
            "beside the best": dirname(path) == dirname(best),
            "named like the best": basename(path) == basename(best),
        }
        for path in candidates
        if path != best
    }
