"""What was read from each folder of a large backlog, so that a meta.json is opened only if it has changed."""

from collections.abc import Callable, Sequence
from operator import xor
from typing import Any
from zlib import crc32

from isdlc.project.cache import load_table, save_table
from isdlc.project.layout import ITEMS, META, Project
from isdlc.project.stamps import stamp

_WORTH_IT_FROM = 300  # folders
_UNKNOWN = (None, None)
_TOLERATED_MISSES = 50  # rewriting the cache costs more than reading this many


def remembered(
    project: Project, name: str, slugs: Sequence[str | None], read: Callable[[int], Any], lines: Sequence[str] = ()
) -> list[Any]:
    """`read(n)` for each folder, or what that gave before if its meta.json and line are the same. None is not kept."""
    if len(slugs) < _WORTH_IT_FROM:
        return [read(number) for number in range(len(slugs))]
    known: dict[str | None, tuple[int, Any]] = load_table(project, name)
    prefix = f"{project.root / ITEMS}/"
    stamps = [stamp(f"{prefix}{slug}/{META}") if slug else 0 for slug in slugs]
    if lines:
        stamps = list(map(xor, stamps, map(crc32, map(str.encode, lines))))
    values: list[Any] = []
    misses = 0
    for slug, now in zip(slugs, stamps, strict=True):
        then, value = known.get(slug, _UNKNOWN)
        if then != now and (value := read(len(values))) is not None and slug:
            known[slug], misses = (now, value), misses + 1
        values.append(value)
    if misses > _TOLERATED_MISSES:
        save_table(project, name, known)
    return values
