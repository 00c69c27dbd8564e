"""Merges two versions of BACKLOG.md line by line, so that edits to neighbouring lines never conflict."""

from difflib import SequenceMatcher

from isdlc.backlog.lines.document import Document
from isdlc.backlog.lines.entry import MARKERS, Entry


def merge_backlogs(base: str, ours: str, theirs: str) -> str | None:
    """None if both changed the words of one line, each in its own way."""
    old, mine, yours = map(_unmarked, (base, ours, theirs))
    if not old:  # both made the file, so what they share stands for the base
        old = [mine[a + n] for a, _, size in _matcher(mine, yours).get_matching_blocks() for n in range(size)]
    (my_cuts, my_additions), (your_cuts, your_additions) = _edits(old, mine), _edits(old, yours)
    for line in my_cuts.keys() & your_cuts.keys():
        if my_cuts[line] and your_cuts[line] and my_cuts[line] != your_cuts[line]:
            return None
    already = {line for lines in my_additions.values() for line in lines if _is_item(line)}
    lines: list[str] = []
    for at in range(len(old) + 1):
        first, second = my_additions.get(at, []), your_additions.get(at, [])
        shared = sum(size for _, _, size in _matcher(first, second).get_matching_blocks()) == len(second)
        lines += first + ([] if shared else [line for line in second if line not in already])
        lines += old[at : at + 1] if at not in my_cuts and at not in your_cuts else []
    original = Document(ours)
    merged = Document(original.bom + "".join(line + original.newline for line in lines))
    before, *sides = ({_key(entry): entry for entry in Document(text).entries} for text in (base, ours, theirs))
    for entry in merged.entries:
        versions = [side[_key(entry)] for side in sides if _key(entry) in side]
        changed = [one for one in versions if _key(entry) not in before or one.marker != before[_key(entry)].marker]
        if chosen := max(changed or versions, key=lambda one: list(MARKERS).index(one.status), default=None):
            merged.set_marker(entry, chosen.marker)
    return merged.text()


def _key(entry: Entry) -> str:
    return entry.folder or f"{entry.label} {entry.text}"


def _unmarked(text: str) -> list[str]:
    document = Document(text)
    for entry in document.entries:
        document.set_marker(entry, " ")
    return [line.rstrip("\r\n") for line in document.lines]


def _matcher(one: list[str], other: list[str]) -> "SequenceMatcher[str]":
    return SequenceMatcher(None, one, other, autojunk=False)


def _edits(old: list[str], new: list[str]) -> tuple[dict[int, str | None], dict[int, list[str]]]:
    """Old lines that are gone, each with what took its place; and new lines, by the old line that they precede."""
    cuts: dict[int, str | None] = {}
    additions: dict[int, list[str]] = {}
    for kind, start, end, first, last in _matcher(old, new).get_opcodes():
        if kind != "equal":
            added = new[first:last]
            for at in range(start, end):
                additions.setdefault(at, []).extend(added[:1])
                cuts[at] = added.pop(0) if added else None
            additions.setdefault(end, []).extend(added)
    return cuts, additions


def _is_item(line: str) -> bool:
    return bool(Document(line).entries)
