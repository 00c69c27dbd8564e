"""Our TOML files, read into typed values."""

import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from msgspec import Struct, ValidationError, convert

from isdlc.project.errors import Refusal
from isdlc.project.files import read_text, write_atomic

Shape = TypeVar("Shape")


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error: ignoring it would switch a check off in silence."""


def read_toml(path: Path, shape: type[Shape]) -> Shape:
    try:
        return validated(path, _parsed(read_text(path)), shape)
    except (ValueError, RecursionError) as error:
        raise _invalid(path, error) from None


@lru_cache(maxsize=16)
def _parsed(text: str) -> object:
    """The board asks for the same workflow once for each item."""
    import tomllib

    return tomllib.loads(text)


def validated(path: Path, table: object, shape: type[Shape]) -> Shape:
    try:
        return convert(table, shape)
    except ValidationError as error:
        raise _invalid(path, error) from None


def write_table(path: Path, name: str, rows: Mapping[str, str | list[str]]) -> None:
    """A file of one table. JSON's strings and lists are also TOML's."""
    lines = (f"{json.dumps(key)} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in rows.items())
    write_atomic(path, f"version = 1\n\n[{name}]\n{''.join(lines)}")


def _invalid(path: Path, error: Exception) -> Refusal:
    return Refusal("ERR-CONFIG-001", f"{path} is not valid: {error}", "Mend it and try again.")
