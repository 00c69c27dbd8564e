"""Files that only a person may put into git: those that look like a secret, and very large ones."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from isdlc.gates.blocker import Blocker
from isdlc.project import git
from isdlc.project.files import MEGABYTE
from isdlc.project.secrets import has_secret_name, keys_in, likely_secrets_in

PRIVATE = "file-private"
LARGEST_COMMITTED = 5 * MEGABYTE
_BY_NAME = "its name is that of a secret"
_BY_CONTENT = "it holds what looks like a key or a token"
_BY_SIZE = f"it is over {LARGEST_COMMITTED // MEGABYTE} MB"


def why_private(root: Path, path: str, is_test: bool, earlier: Callable[[], str]) -> str | None:
    """For a file on disk. What its `earlier` version held is in git already, and does not count."""
    file = root / path
    if file.is_symlink() or not file.is_file():
        return None
    if has_secret_name(path):
        return _BY_NAME
    if file.stat().st_size > LARGEST_COMMITTED:
        return None if len(earlier()) > LARGEST_COMMITTED / 2 else _BY_SIZE
    search = keys_in if is_test else likely_secrets_in
    found = search(file.read_text("utf-8", "replace"))
    return _BY_CONTENT if found and found - search(earlier().replace("\r\n", "\n")) else None


def private_in_commits(root: Path, revisions: Sequence[str]) -> dict[str, str]:
    """Each such file that these commits add or change, and why. A push sends it even if a later one deleted it."""
    versions = files_in_commits(root, revisions)
    blobs = [blob for pairs in versions.values() for pair in pairs for blob in pair]
    answers = git.git(root, "cat-file", "--batch-check=%(objectsize)", stdin="".join(f"{b}\n" for b in blobs))
    sizes = {blob: int(size) if size.isdigit() else 0 for blob, size in zip(blobs, answers.splitlines(), strict=True)}
    found = {}
    for path, pairs in versions.items():
        for before, after in pairs:
            if has_secret_name(path):
                found[path] = _BY_NAME
            elif sizes[after] > LARGEST_COMMITTED:
                found |= {} if sizes[before] > LARGEST_COMMITTED / 2 else {path: _BY_SIZE}
    small = [blob for blob, size in sizes.items() if 0 < size <= LARGEST_COMMITTED]
    keys = {blob: keys_in(text) for blob, text in git.stored_texts(root, small)}
    for path, pairs in versions.items():
        if any(keys.get(after, set()) - keys.get(before, set()) for before, after in pairs):
            found.setdefault(path, _BY_CONTENT)
    return found


def files_in_commits(root: Path, revisions: Sequence[str]) -> dict[str, list[tuple[str, str]]]:
    """Each path that the commits add or change, with its blobs before and after. Of a merge, only its own edits."""
    options = ("-z", "--format=", "--raw", "-c", "--no-abbrev", "--no-renames", "--relative", "--no-show-signature")
    listing = git.git(root, "log", *options, *revisions, "--")
    versions: dict[str, list[tuple[str, str]]] = {}
    for colons, fields, path in re.findall(r"(:+)([^\0]*)\0([^\0]*)\0", listing):
        blobs = fields.split()[len(colons) + 1 : -1]
        if blobs[-1].strip("0"):
            versions.setdefault(path, []).append((blobs[0], blobs[-1]))
    return versions


def needs_a_person(path: str, why: str, other_way: str) -> Blocker:
    fix = f"{other_way} If it is meant to be published, a person runs `isdlc waive --reason WHY`."
    return Blocker(PRIVATE, f"Only a person can let {path} into git, since {why}.", fix, path)
