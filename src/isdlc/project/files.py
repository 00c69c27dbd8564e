"""Reading users' files, and writing without ever tearing one."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from isdlc.project.errors import Refusal

MEGABYTE = 1_000_000
LARGEST = 5 * MEGABYTE
TEMPORARY_SUFFIX = ".isdlc-tmp"


def read_exact(path: Path | str, limit: int = LARGEST) -> str:
    """A file's text with its BOM and line endings, for edits that keep every other byte."""
    with open(path, "rb", buffering=0) as file:
        if os.fstat(file.fileno()).st_size > limit:
            raise Refusal("ERR-FILE-001", f"{path} is over {limit // MEGABYTE} MB.", "Make it smaller.")
        return decode(file.readall(), path)


def decode(data: bytes, origin: Path | str) -> str:
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:
            return data.decode("utf-8")
    raise Refusal(
        "ERR-FILE-002",
        f"{origin} is not UTF-8 text; it may be UTF-16 or in a legacy code page.",
        "Save it as UTF-8 and try again.",
    )


def read_text(path: Path | str, limit: int = LARGEST) -> str:
    return read_exact(path, limit).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def write_atomic(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, through a symbolic link and keeping its mode. The caller holds a lock."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{target.name}{TEMPORARY_SUFFIX}")
    try:
        with temporary.open("wb") as file:
            file.write(content.encode("utf-8", "replace") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            temporary.chmod(stat.S_IMODE(target.stat().st_mode))
        os.replace(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)
