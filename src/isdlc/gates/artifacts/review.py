"""Phase 08: a verdict, and no blocking finding."""

import re
from collections.abc import Iterable, Iterator

from isdlc.gates.artifacts.markdown import Block
from isdlc.gates.blocker import REJECTED, Blocker
from isdlc.gates.subject import Subject, Unreadable
from isdlc.project.layout import REVIEW
from isdlc.project.text import clip, one_line

_GRAVE = r"blocking|blockers?|critical|must[ -]fix|p[01]"
# These mean a severity only where they stand as one, as against "high coverage" and "major changes".
_SERIOUS = rf"{_GRAVE}|major|high|severe|serious|must"
_BLOCKING = rf"(?i)\W*(?:{_SERIOUS})\b"
# A severity as a label: `Critical: ...`, `[major] ...`, `High - ...`, `Blocking finding 2: ...`, `(severity: high)`.
_NOUN = r"(?:[ -](?:severity|priority|issues?|findings?|bugs?|problems?|defects?|concerns?))*(?: #?\d+)?"
_LABELS = (
    rf"^[\W\d_]*(?:{_SERIOUS}){_NOUN}_*(?: ?\([^()]*\))?\s*(?::|\.\s|!|\||[\u2013\u2014]|-+\s)",
    rf"[\[(](?:{_SERIOUS})(?: severity| priority)?[\])]:?",
    rf"\b(?:severity|priority)_*\s*[:=]\W*(?:{_SERIOUS})\b",
    rf"(?:^|\|)[\s_]*(?:{_SERIOUS})[\s_]*\|",
    rf"(?::|[\u2013\u2014]|\s-)\s*(?:{_SERIOUS})\s*:",
    rf"(?:[\u2013\u2014]|\s-)\s*(?:{_GRAVE})\s*(?:[\u2013\u2014]|-\s|\.?$)",
    r"\b(?:this|it|which) (?:is (?:a )?(?:blocking|blocker)(?=\s*(?:[.!,;]|$|issue|finding))|must be fixed before)",
)
_SETTLED = rf"(?i)~~.*\b(?:{_SERIOUS})\b.*~~|\b(?:{_SERIOUS}){_NOUN}\W*[(\[](?:now )?(?:resolved|fixed|addressed)[)\]]"
_TITLE = rf"(?i)[\W\d_]*(?:(?:{_SERIOUS}){_NOUN}|required changes|changes required)[\W\d_]*"
_HEADING = rf"(?i)[\W\d_]*(?:(?:{_GRAVE})\b(?! paths?\b)[^:]*|\w+ (?:{_GRAVE}) (?:issues|findings)):?"
_PAST = r"(?i)\b(?:resolved|fixed|addressed|earlier|previous|prior|no|non)\b"
_NOTHING = (
    r"(?i)[\W_]*(?:(?:none|nothing|n/a|0|no)(?: (?:\w+ )?(?:found|identified|remain\w*|issues|findings))*)?[\W_]*"
)
_HARMLESS = r"(?i)\W*(?:$|(?:note|minor|nit|nitpick|low|medium|info|suggestion|non-?blocking|none|n/a)\b)"
_APPROVES = r"(?i)\W*approved?\s*(?:$|[.!(\u2013\u2014]|- |[^\w\s,|/?])"
_REJECTS = r"(?i)\W*(?:request|changes|reject|revise|block|needs|not approve|do not)"


def findings(subject: Subject, name: str = REVIEW) -> list[tuple[str, str]]:
    """Each finding's severity, and the rest of what it says. A serious one counts in whatever form it is written."""
    found = []
    title = None  # the heading, such as "Blocking issues", or the line like it, that the block stands under
    for block in subject.blocks(name):
        if title and _ends_section(title, block):
            title = None
        if block.kind == "row":
            found += _in_row(block, is_serious=bool(title))
        elif re.fullmatch(_TITLE, block.text) or _is_grave_heading(block):
            title = block
        elif labelled := _labelled(block.text):
            found += [("blocking", text) for text in labelled]
        elif title and not re.match(r"(?i)\W*verdict\b", block.text):
            found.append(("blocking", block.text))
    return [(severity, text) for severity, text in found if not re.fullmatch(_NOTHING, text)]


def _is_grave_heading(block: Block) -> bool:
    """Such as "Critical security issues", but not "Blocking issues, now resolved"."""
    return block.kind == "heading" and bool(re.fullmatch(_HEADING, block.text)) and not re.search(_PAST, block.text)


def _ends_section(title: Block, block: Block) -> bool:
    if title.kind == "heading":
        return 0 < block.level <= title.level
    return block.kind == "heading" or (block.kind != "row" and block.depth <= title.depth)


def _in_row(row: Block, is_serious: bool) -> list[tuple[str, str]]:
    severity = row.cell("severity")
    if not severity:
        level = row.cell("level|priority|type|kind")
        grave = (cell for cell in row.cells if re.fullmatch(rf"(?i)\W*(?:{_GRAVE})\W*", cell.text))
        severity = level if level and re.match(_BLOCKING, level.text) else next(grave, None)
    ticked = row.cell(f"{_GRAVE}|blocks")
    rest = ": ".join(cell.text for cell in row.cells if cell not in (severity, ticked) and cell.text)
    if re.search(_SETTLED, row.text):
        return []
    if ticked and re.fullmatch(r"(?i)\W*(?:yes|y|true|x)\W*|[\u2705\u2713\u2714]\W*", ticked.text):
        return [("blocking", rest)]
    if severity:
        return [(severity.text, rest)]
    return [("blocking", rest)] if is_serious else []


def _labelled(text: str) -> list[str]:
    """What each line with a serious label says, with the lines that go on with it."""
    found: list[str] = []
    for line in text.split("\n"):
        label = next(filter(None, (re.search(pattern, line, re.IGNORECASE) for pattern in _LABELS)), None)
        if label and not re.search(_SETTLED, line):
            found.append(f"{line[: label.start()]} {line[label.end() :]}".strip(" |") or line)
        elif found and not re.fullmatch(_NOTHING, found[-1]):
            found[-1] += f" {line}"
    return found


def check(subject: Subject, name: str = REVIEW) -> Iterator[Blocker]:
    verdicts = _verdicts(subject.blocks(name))
    approves = {True if re.match(_APPROVES, v) else False if re.match(_REJECTS, v) else None for v in verdicts}
    if approves not in ({True}, {False}):
        fix = "Give exactly one line, `Verdict: approve` or `Verdict: request changes`."
        yield subject.malformed(name, "has no clear verdict", fix)
        return
    found = findings(subject, name)
    unclear = [
        severity for severity, _ in found if not re.match(_BLOCKING, severity) and not re.match(_HARMLESS, severity)
    ]
    if unclear:
        yield subject.malformed(name, f'has the severity "{unclear[0]}"', "Use `blocking` or `note`.")
        return
    blocking = [text for severity, text in found if re.match(_BLOCKING, severity)]
    if not blocking and approves == {False}:
        blocking = [text for _, text in found] or ["Changes were requested; the report says which."]
    for text in blocking:
        yield Blocker(REJECTED, f"Review: {clip(one_line(text), 600)}", "Mend it. A fresh review follows.")


def judgements(subject: Subject, names: Iterable[str]) -> tuple[list[Blocker], bool]:
    """For critiques and parts of a review: what is wrong with these files, and whether any rejects the work."""
    found: list[Blocker] = []
    for name in names:
        try:
            found += check(subject, name)
        except Unreadable as unreadable:
            found.append(unreadable.blocker)
    return [blocker for blocker in found if blocker.code != REJECTED], any(b.code == REJECTED for b in found)


def _verdicts(blocks: list[Block]) -> list[str]:
    verdicts = []
    for index, block in enumerate(blocks):
        verdicts += re.findall(r"(?im)^\W*(?:final |overall )?verdict\s*:\s*(\S.*)", block.text)
        if re.fullmatch(r"(?i)verdict:?", block.text) and blocks[index + 1 :]:
            verdicts.append(re.sub(r"(?i)^verdict\s*:", "", blocks[index + 1].text))
    return verdicts
