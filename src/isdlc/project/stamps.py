"""Telling that a file has changed."""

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


def content_digest(file: Path) -> str:
    from hashlib import file_digest

    if not file.is_file():
        return "none"
    with file.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()
