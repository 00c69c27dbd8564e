"""What ties each file to a request: one number for each signal, before they are weighed."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from posixpath import basename, splitext

from tantivy import Query

from isdlc.scan.index import CodeIndex, Table, any_of, names_of, words_of
from isdlc.scan.kinds import is_source, is_test_like, tested_name

Signals = dict[str, float]
LONGEST_REQUEST = 20_000
_DEPTH = 300
_FAINT = 4  # a BM25 score, below which even the best match says little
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
    for path, signals in _mentions(index, request).items():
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


def _mentions(index: CodeIndex, request: Request) -> dict[str, Signals]:
    by_name: defaultdict[str, list[str]] = defaultdict(list)
    for path in index.entries:
        by_name[_module(path).rpartition("/")[2]].append(path)

    def meant(module: str) -> list[str]:
        """The files that share the longest ending with it."""
        parts = module.split("/")
        for cut in range(len(parts)):
            ending = "/" + "/".join(parts[cut:])
            if paths := [p for p in by_name.get(parts[-1], ()) if f"/{_module(p)}".endswith(ending)]:
                return paths if len(parts) - cut > 1 or len(parts) == 1 else []
        return []

    found: defaultdict[str, Signals] = defaultdict(dict)
    text = request.text.replace("\\", "/")
    written = [
        (m[1], bool(m[2])) for m in re.finditer(r"(?<![\w./-])([\w./-]+\.[a-z]{1,4})\b(\", line \d|:\d+| in )?", text)
    ]
    frames = [name for name, is_frame in written if is_frame and is_source(name)]
    for depth, name in enumerate(reversed([name for name in frames if meant(_module(name))])):
        for path in meant(_module(name)):
            found[path].setdefault("traceback", 1 / (1 + depth) ** 0.5)
    for name in {name for name, is_frame in written if not is_frame}:
        paths = [path for path in meant(_module(name)) if basename(path) == basename(name)]
        for path in paths:
            found[path]["mentioned"] = max(found[path].get("mentioned", 0), 1 / len(paths))
    for dotted in set(re.findall(r"(?<![\w./])\w+(?:\.\w+)+", text)):
        parts = dotted.split(".")
        modules = (meant("/".join(parts[:cut])) for cut in range(len(parts), 1, -1))
        for path in next(filter(None, modules), []):
            found[path]["package" if "__init__" in path else "module"] = 1
    return found


def _module(path: str) -> str:
    return splitext(path)[0].removesuffix("/__init__")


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
