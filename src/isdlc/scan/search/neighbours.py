"""From a file to those around it: its importers, what it imports, and its tests."""

from posixpath import basename, dirname, splitext

from isdlc.project.kinds import is_source, tested_name
from isdlc.scan.files import is_test_like
from isdlc.scan.search.index import CodeIndex
from isdlc.scan.search.request import Request, Signals
from isdlc.scan.search.symbols import import_names, imported
from isdlc.scan.search.table import any_of

_MOST_IMPORTERS = 500


def importers(index: CodeIndex, path: str) -> list[str]:
    query = any_of([index.files.term("imports", name) for name in import_names(path)])
    return [
        index.paths[number] for number, _ in index.files.best(query, _MOST_IMPORTERS) if index.paths[number] != path
    ]


def tests_for(index: CodeIndex, paths: list[str], users: list[str], request: Request) -> list[str]:
    """Test files that speak of the request, and above all those that import these files or are named after them."""
    names = {splitext(basename(path))[0] for path in paths}
    query = any_of([index.files.weighted("words", request.words), index.files.weighted("path", request.title_words)])
    scores = {index.paths[number]: score for number, score in index.files.best(query, _MOST_IMPORTERS)}

    def weight(path: str) -> float:
        return (1 + scores.get(path, 0)) * (1 + (path in users) + (tested_name(path) in names) / 2)

    candidates = [path for path in {*scores, *users} if is_test_like(path) and is_source(path)]
    return sorted(sorted(candidates), key=weight, reverse=True) if paths else []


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
