"""Typed values as JSON. msgspec's own codec refuses a file name that is not UTF-8, and git hands us those."""

import json
from typing import TypeVar

import msgspec

Shape = TypeVar("Shape")
# What decoding raises for anything that is not a record of the shape asked for.
MALFORMED = (ValueError, RecursionError, msgspec.ValidationError)


def encode(value: object, indent: int | None = None) -> bytes:
    separators = None if indent else (",", ":")
    text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False, indent=indent, separators=separators)
    # The bytes of such a name are lone surrogates by now, and this writes each as its JSON escape.
    return text.encode("utf-8", "backslashreplace")


def decode(data: bytes | str, shape: type[Shape]) -> Shape:
    return msgspec.convert(json.loads(data), shape, str_keys=True)
