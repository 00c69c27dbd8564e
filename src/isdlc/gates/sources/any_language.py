"""What can be told about a test from its text, in any language."""

import re
from collections import Counter

from isdlc.gates.runs.results import file_of, leaf
from isdlc.gates.sources import python

_IMPORT = r"(?ms)^\s*import \(.*?\)|^\s*(?:import|from|use|package)\b[^\n]*|require\([^)]*\)"
_LITERAL = r""""((?:\\.|[^"\\\n])*)"|'((?:\\.|[^'\\\n])*)'|(?<![\w.])(-?\d[\d_.]*|[Tt]rue|[Ff]alse)"""
_CHECK = r"assert\w*|expect|raises|\.to[A-Z]\w*|\.not\b|\bt\.(?:Error|Fatal)\w*|[!=<>]="
_ESCAPE = r"(?i)\breturn\b|\bcatch\b|\bexcept\b|mock|skip|\|\||\bor\b"


def fingerprint(source: str | None, test: str) -> str | None:
    """The same for a test that was only renamed, moved or reformatted."""
    if file_of(test).endswith(".py"):
        return python.fingerprint(source, test)
    name = re.escape(leaf(test))
    # From its name, through the lines that are indented under it.
    found = re.search(rf"(?m)^([ \t]*).*?(?<!\w){name}(?!\w)(.*(?:\n(?:\1[ \t].*|\s*$))*)", source or "")
    return re.sub(r"[\s;,\"']", "", found[2]) if found else None


def keeps_expectations(before: str | None, after: str | None) -> bool:
    """Every value and every check is still there, and there is no new way round one."""
    old, new = (re.sub(_IMPORT, "", text or "") for text in (before, after))

    def kept(text: str) -> Counter[str]:
        return Counter([*map("".join, re.findall(_LITERAL, text)), *re.findall(_CHECK, text)])

    return not kept(old) - kept(new) and len(re.findall(_ESCAPE, new)) <= len(re.findall(_ESCAPE, old))
