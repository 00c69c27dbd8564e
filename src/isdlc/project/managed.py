"""Text that we place in users' files. A digest tells our untouched text from text that they have edited."""

import re
from zlib import crc32

_BLOCK = r"(?ms)^(?:# )?<!-- isdlc:([0-9a-f]{8}) -->\r?\n(.*?)^(?:# )?<!-- /isdlc -->"
_STAMP = r"(?m)^<!-- isdlc:([0-9a-f]{8}), replaced by `isdlc update` unless edited -->\s*\Z"


def digest(text: str) -> str:
    """Blind to line endings and spacing, which editors change unasked."""
    words = text.removeprefix("\ufeff").split()
    return f"{crc32(' '.join(words).encode('utf-8', 'replace')):08x}"


def stamped(text: str) -> str:
    return f"{text}\n<!-- isdlc:{digest(text)}, replaced by `isdlc update` unless edited -->\n"


def is_untouched(text: str) -> bool:
    stamp = re.search(_STAMP, text)
    return bool(stamp and stamp[1] == digest(text[: stamp.start()]))


def block_in(text: str) -> str | None:
    found = re.search(_BLOCK, text)
    return found[2] if found else None


def block_was_edited(text: str) -> bool:
    found = re.search(_BLOCK, text)
    return bool(found and found[1] != digest(found[2]))


def with_block(text: str, content: str, comment: str = "") -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    block = f"{comment}<!-- isdlc:{digest(content)} -->\n{content}{comment}<!-- /isdlc -->".replace("\n", newline)
    if found := re.search(_BLOCK, text):
        return text[: found.start()] + block + text[found.end() :]
    if not text:
        return block + newline
    return text + newline + block + newline if text.endswith("\n") else text + newline * 2 + block


def without_block(text: str) -> str:
    """Exactly the text that `with_block` was given."""
    found = re.search(_BLOCK, text)
    if not found:
        return text
    before, after = text[: found.start()], text[found.end() :]
    if not after:
        return re.sub(r"(?:\r?\n){1,2}\Z", "", before)
    return re.sub(r"(?<=\n)\r?\n\Z", "", before) + re.sub(r"\A\r?\n", "", after)


def differs_only_by_ours(text: str, committed: str | None) -> bool:
    if is_untouched(text):
        return committed is None or is_untouched(committed)
    return block_in(text) is not None and without_block(text).split() == without_block(committed or "").split()
