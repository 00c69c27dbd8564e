"""Telling that a file has changed without opening it."""

import os
from pathlib import Path


def stamp(path: Path | str) -> int:
    """0 if there is no such file."""
    try:
        found = os.stat(path)
    except OSError:
        return 0
    return hash((found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino))


def installation() -> int:
    """Differs once isdlc has been installed again, so that nothing worked out by other code is reused."""
    return stamp(__file__)
