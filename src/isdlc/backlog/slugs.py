"""Folder names for items."""

import re
from collections.abc import Container

LONGEST = 50
_WINDOWS_DEVICE = r"con|prn|aux|nul|com\d|lpt\d"


def slugify(title: str) -> str:
    if not title.isascii():
        from anyascii import anyascii

        # Chinese and Korean syllables come back capitalised and run together.
        title = anyascii(re.sub("([\u4e00-\u9fff])", r" \1 ", title))
    text = re.sub(r"(?<=[a-z])#", "-sharp ", title.lower().replace("++", "pp ").replace("'", ""))
    slug = "-".join(re.findall("[a-z0-9]+", text))
    if len(slug) > LONGEST:
        slug = slug[: LONGEST + 1].rpartition("-")[0] or slug[:LONGEST]
    return f"{slug}-item" if re.fullmatch(_WINDOWS_DEVICE, slug) else slug or "untitled-item"


def unused(slug: str, taken: Container[str]) -> str:
    candidate, number = slug, 1
    while candidate in taken:
        number += 1
        candidate = f"{slug[: LONGEST - len(str(number)) - 1].rstrip('-')}-{number}"
    return candidate
