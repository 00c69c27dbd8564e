"""Reading every meta.json of a large backlog: a file is opened only if it has changed since the last time."""

import marshal
import os
import sys
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from isdlc.backlog.meta import FILE, Meta, read_meta
from isdlc.project.errors import Refusal
from isdlc.project.files import locked, write_atomic
from isdlc.project.layout import CACHE, ITEMS, Project

WORTH_IT_FROM = 300  # folders
_NAME = f"metas-{marshal.version}.marshal"
_TOLERATED_MISSES = 50  # rewriting the cache costs more than reading this many


def read_metas(project: Project, slugs: Collection[str]) -> dict[str, Meta]:
    """Those that can be read. The caller finds out what is wrong with the rest."""
    known: dict[str, tuple[object, dict[str, Any]]] = {}
    with suppress(OSError, ValueError, EOFError, TypeError):
        known = marshal.loads((project.root / CACHE / _NAME).read_bytes())
    items, metas, misses = project.root / ITEMS, {}, 0
    prefix = f"{items}/"
    for slug in slugs:
        try:
            found = os.stat(f"{prefix}{slug}/{FILE}")
            stamp = hash((found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino))
            if (cached := known.get(slug)) and cached[0] == stamp:
                metas[slug] = Meta(cached[1])
            elif meta := read_meta(prefix + slug):
                # Interned keys are stored once for all items, which makes the cache much quicker to load.
                shared = {sys.intern(key): value for key, value in meta.data.items()}
                metas[slug], known[slug], misses = meta, (stamp, shared), misses + 1
        except (OSError, Refusal):
            continue
    if misses > _TOLERATED_MISSES:
        with suppress(OSError, Refusal, ValueError), locked(project, "metas", wait=0):
            write_atomic(project.cache() / _NAME, marshal.dumps(known))
    return metas
