"""What ties each file to a request: one number for each signal, before they are weighed."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from posixpath import basename, splitext

from tantivy import Query

from isdlc.project.kinds import is_source, tested_name
from isdlc.scan.files import is_test_like
from isdlc.scan.search.index import CodeIndex
from isdlc.scan.search.mentions import named_files
from isdlc.scan.search.request import Request, Signals
from isdlc.scan.search.table import Table, any_of
from isdlc.scan.search.words import names_of, words_of

_DEPTH = 300
_FAINT = 4  # a BM25 score, below which even the best match says little


def gather(index: CodeIndex, request: Request) -> dict[str, Signals]:
    found: defaultdict[str, Signals] = defaultdict(dict)

    def ask(signal: str, table: Table, query: Query) -> None:
        """Scaled so that the best file of the product's own code has nearly 1."""
        hits = [(index.paths[number], score) for number, score in table.best(query, _DEPTH)]
        top = next((score for path, score in hits if is_source(path) and not is_test_like(path)), hits and hits[0][1])
        for path, score in hits:
            found[path].setdefault(signal, min(score / ((top or 0) + _FAINT), 1.5))

    files, parts = index.files, index.parts
    ask("words", files, files.weighted("words", request.words))
    ask("title words", files, files.weighted("words", request.title_words))
    ask("names", files, files.weighted("names", _whole(request.names)))
    ask("title names", files, files.weighted("names", _whole(request.title_names)))
    ask("path", files, files.weighted("path", request.path_words))
    ask("title path", files, files.weighted("path", request.title_words))
    ask("function", parts, parts.weighted("words", request.words))
    ask("title function", parts, parts.weighted("words", request.title_words))
    ask("function name", parts, parts.weighted("title", request.title_words))
    for signal, names in (("defines", request.names), ("title defines", request.title_names)):
        for path, share in _owners(index, {files.term("defines", name): weight for name, weight in names.items()}):
            found[path][signal] = share
    for path, share in _owners(index, dict.fromkeys(_phrases(index, request.text), 1)):
        found[path]["quoted"] = share
    for path, signals in named_files(index, request).items():
        found[path] |= signals
    _add_tests_votes(found)
    for path, signals in found.items():
        signals |= _nature(path, index.entries[path].size, request)
    return found


def _whole(names: dict[str, float]) -> dict[str, float]:
    return {name.replace("_", ""): weight for name, weight in names.items() if "." not in name}


def _owners(index: CodeIndex, queries: dict[Query, float]) -> Iterable[tuple[str, float]]:
    """Each query's weight is shared among the files that it finds, so a name defined once tells the most."""
    shares: defaultdict[str, float] = defaultdict(float)
    for query, weight in queries.items():
        paths = [index.paths[number] for number, _ in index.files.best(query, 20)]
        for path in paths if len(paths) < 20 else ():
            shares[path] += weight / len(paths)
    return ((path, math.log1p(share)) for path, share in shares.items())


def _phrases(index: CodeIndex, text: str) -> list[Query]:
    """Lines that may have been copied from the code or its messages, by any four words in a row."""
    queries = []
    for line in list(dict.fromkeys(text.lower().splitlines()))[:80]:
        words: list[str | tuple[int, str]] = [*names_of(line)[:24]]
        runs = [words[start : start + 4] for start in range(0, len(words) - 3, 2)]
        queries += [any_of([Query.phrase_query(index.files.schema, "names", run) for run in runs])] if runs else []
    return queries


def _add_tests_votes(found: dict[str, Signals]) -> None:
    """Tests and docs speak the user's language, so one that matches points at the file that it is named after."""
    votes: dict[str, float] = {}
    for path, signals in found.items():
        if is_test_like(path) or not is_source(path):
            name = tested_name(path)
            votes[name] = max(votes.get(name, 0), signals.get("words", 0) + signals.get("title words", 0))
    for path, signals in found.items():
        signals["its tests"] = votes.get(splitext(basename(path))[0], 0) / 2


def _nature(path: str, size: int, request: Request) -> Signals:
    name = set(words_of(splitext(basename(path))[0]))
    return {
        "is test": is_test_like(path),
        "is not code": not is_source(path),
        "is sample": bool(re.search(r"(?:^|/)(?:docs?|examples?|tutorials|galleries|\w*benchmarks?)/", path)),
        "size": math.log(size + 100) / 3,
        "named in title": len(name & request.title_words.keys()) / max(len(name), 1),
        "named": len(name & request.words.keys()) / max(len(name), 1),
    }
