"""What past commits said, and which files they changed together."""

import math
from collections import Counter
from contextlib import suppress
from pathlib import Path

import msgspec

from isdlc.project import git
from isdlc.project.files import write_atomic
from isdlc.scan.search.words import words_of

_MOST_COMMITS = 2000
_SWEEPING = 20  # files in a commit, beyond which it says nothing about any of them


class Commit(msgspec.Struct, array_like=True):
    subject: str
    words: set[str]
    files: list[str]


class History(msgspec.Struct, array_like=True):
    head: str
    commits: list[Commit]

    def echoes(self, words: dict[str, float]) -> dict[str, tuple[float, str]]:
        """For each file, how nearly one of its commits says these words (0 to 1), and that commit's subject."""
        shared = [commit.words & words.keys() for commit in self.commits]
        uses = Counter(word for found in shared for word in found)
        rarity = {word: math.log(1 + len(self.commits) / (1 + uses[word])) for word in words}
        whole = sum(rarity.values()) or 1
        best: dict[str, tuple[float, str]] = {}
        for commit, found in zip(self.commits, shared, strict=True):
            for path in commit.files if len(found) >= min(2, len(words)) and found else ():
                best[path] = max(best.get(path, (0, "")), (sum(rarity[word] for word in found) / whole, commit.subject))
        return best

    def companions(self, path: str) -> dict[str, float]:
        """Files that changed with it at least twice, by the share of its commits."""
        own = [commit for commit in self.commits if path in commit.files]
        together = Counter(other for commit in own for other in commit.files if other != path)
        return {other: count / len(own) for other, count in together.items() if count > 1}


def load_history(root: Path, cache: Path) -> History:
    known, head = History("", []), git.commit_of(root, "HEAD")
    with suppress(OSError, msgspec.DecodeError):
        known = msgspec.msgpack.decode(cache.read_bytes(), type=History)
    if not head or head == known.head:
        return known if head else History("", [])
    extends = bool(known.head) and git.is_ancestor(root, known.head, head)
    options = ("-z", "--no-merges", "--no-renames", "--name-only", "--relative", "--format=%x01%s", f"-{_MOST_COMMITS}")
    commits = []
    for record in git.git(root, "log", *options, f"{known.head}..{head}" if extends else head, "--").split("\x01")[1:]:
        subject, *files = record.encode("utf-8", "replace").decode().replace("\0\n", "\0").rstrip("\0").split("\0")
        if 0 < len(files) <= _SWEEPING:
            commits.append(Commit(subject[:100], set(words_of(subject)), files))
    history = History(head, [*commits, *(known.commits if extends else [])][:_MOST_COMMITS])
    write_atomic(cache, msgspec.msgpack.encode(history))
    return history
