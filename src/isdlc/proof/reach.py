"""Guesses from names which faults a test would reach, so that a small budget is spent on those."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from posixpath import dirname

from isdlc.project.kinds import is_worth_reading, stem_of, tested_name
from isdlc.proof.faults import Fault, can_plant_in, faults_in
from isdlc.proof.versions import Versions

_MOST_FILES = 30
_MOST_NAMES = 200
_MOST_CALLS = 3  # between a test and a fault
_UNREACHED = 9.0
_SHORTEST_TELLING_WORD = 6
_LINES_ABOVE = 3
_RARE = 0.2  # of the faults
_CONSTRUCTORS = ("__init__", "__post_init__", "__new__", "constructor")


def words_in(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", text))


def faults_near(versions: Versions, test_files: Iterable[str], text: str) -> list[Fault]:
    """All the faults in the source files that tests with this text, in these files, most likely use."""
    trees, head, test_files = versions.trees, versions.head, list(test_files)
    sources = [path for path in versions.product if can_plant_in(path) and is_worth_reading(path)]
    if len(sources) > _MOST_FILES:
        whole_files = words_in(" ".join(trees.read(versions.base, path) or "" for path in test_files))
        defining = set(trees.defining(head, sorted(words_in(text))[:_MOST_NAMES]))
        namesakes, folders = set(map(tested_name, test_files)), set(map(dirname, test_files))

        def nearness(path: str) -> int:
            signs = (
                stem_of(path) in namesakes,
                path in defining,
                stem_of(path) in whole_files,
                dirname(path) in folders,
            )
            return sum(signs) + (path in test_files)

        sources = sorted(filter(nearness, sources), key=lambda path: -nearness(path))[:_MOST_FILES]
    return [fault for path in sources for fault in faults_in(path, trees.read(head, path) or "")]


def nearest_first(versions: Versions, faults: Sequence[Fault], texts: Sequence[str]) -> list[Fault]:
    """`texts` are of tests, the most telling first. Each definition gets a few faults before the next gets its own."""
    distances = _distances(versions, {fault.path for fault in faults}, texts)
    by_owner: defaultdict[tuple[str, tuple[str, ...]], defaultdict[str, list[Fault]]]
    by_owner = defaultdict(lambda: defaultdict(list))
    for fault in faults:
        by_owner[fault.path, fault.owners][fault.kind].append(fault)
    # A name that many definitions have, such as `get`, says little about which of them is meant.
    namesakes = Counter(owners[:1] for _, owners in by_owner)
    telling = {word for word in words_in(texts[0]) if len(word) >= _SHORTEST_TELLING_WORD}
    rank: dict[Fault, float] = {}
    for (_, owners), by_kind in by_owner.items():
        distance = _distance_of(owners, distances) + min(namesakes[owners[:1]] - 1, 4) / 4
        in_turn = [fault for row in zip_longest(*by_kind.values()) for fault in row if fault]
        # After the first, those come first whose lines have a word from the tests, such as the name of an option.
        in_turn[1:] = sorted(in_turn[1:], key=lambda fault: not _shares_a_word(versions, fault, telling))
        rank |= {fault: distance + place / 4 for place, fault in enumerate(in_turn)}
    return sorted(rank, key=lambda fault: (rank[fault], fault.path, fault.line))


def about_the_same(versions: Versions, faults: Sequence[Fault], titles: Iterable[str]) -> list[Fault]:
    """Those on or just below a line with a rare word from a test's title, which tends to name what only it checks."""
    parts = {part.lower() for title in titles for part in re.findall(r"[A-Z]?[a-z]+", title)}
    lines = {
        path: (versions.trees.read(versions.head, path) or "").lower().replace("_", "").split("\n")
        for path in {fault.path for fault in faults}
    }
    around = {fault: " ".join(lines[fault.path][max(fault.line - _LINES_ABOVE, 0) : fault.line]) for fault in faults}
    words = (word for word in sorted(parts) if len(word) >= _SHORTEST_TELLING_WORD)
    matches = ([fault for fault in faults if word in around[fault] and not fault.subtle] for word in words)
    rare = (found for found in matches if len(found) <= _RARE * len(faults))
    return list(dict.fromkeys(fault for row in zip_longest(*rare) for fault in row if fault))


def _shares_a_word(versions: Versions, fault: Fault, words: set[str]) -> bool:
    text = versions.trees.read(versions.head, fault.path) or ""
    start, end = text.rfind("\n", 0, fault.start) + 1, text.find("\n", fault.end)
    return not words.isdisjoint(words_in(text[start:end]) - {*fault.owners, "return", "function"})


def _distance_of(owners: tuple[str, ...], distances: dict[str, float]) -> float:
    if not owners:
        return _UNREACHED
    own = min(distances.get(name, _UNREACHED) for name in (owners[0], owners[0].strip("_")))
    # A library may call it for the test, as `json.Marshal` calls `MarshalText`.
    if verb := re.match(rf"\w[a-z]{{{_SHORTEST_TELLING_WORD - 1},}}(?=[A-Z])", owners[0]):
        own = min(own, distances.get(verb[0], _UNREACHED) + 0.5)
    outer = min((distances.get(name, _UNREACHED) for name in owners[1:]), default=_UNREACHED)
    return min(own, outer + (0.5 if owners[0] in _CONSTRUCTORS else 2))


def _distances(versions: Versions, paths: set[str], texts: Sequence[str]) -> dict[str, float]:
    """For each name, about how many calls lie between the tests and it."""
    distances: dict[str, float] = {}
    for place, text in enumerate(texts):
        distances = dict.fromkeys(words_in(text), place / 2) | distances
    uses: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for path in paths:
        source = versions.trees.read(versions.head, path) or ""
        lines = source.split("\n")
        for fault in faults_in(path, source):
            uses[fault.owners] |= words_in(lines[fault.line - 1])
    for _ in range(_MOST_CALLS):
        reached = {owners: _distance_of(owners, distances) + 1 for owners in uses}
        for owners, names in uses.items():
            distances |= {name: reached[owners] for name in names if reached[owners] < distances.get(name, _UNREACHED)}
    return distances
