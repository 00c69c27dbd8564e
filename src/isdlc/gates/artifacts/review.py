"""Phase 08: a verdict, and no blocking finding."""

import re
from collections.abc import Iterable, Iterator

from isdlc.gates.artifacts.markdown import Block
from isdlc.gates.blocker import REJECTED, Blocker
from isdlc.gates.subject import Subject, Unreadable
from isdlc.project.layout import REVIEW
from isdlc.project.text import clip, one_line

_BLOCKING = r"(?i)\W*(?:blocking|blocker|critical|major|high|must)\b"
_HARMLESS = r"(?i)\W*(?:$|(?:note|minor|nit|nitpick|low|medium|info|suggestion|non-?blocking|none|n/a)\b)"
_APPROVES = r"(?i)\W*approved?\s*(?:$|[.!(\u2013\u2014]|- |[^\w\s,|/])"
_REJECTS = r"(?i)\W*(?:request|changes|reject|revise|block|needs|not approve|do not)"


def findings(subject: Subject, name: str = REVIEW) -> list[tuple[str, str]]:
    """Each finding's severity, and the rest of what it says."""
    found = []
    for block in subject.blocks(name):
        if severity := block.cell("severity"):
            found.append((severity.text, ": ".join(c.text for c in block.cells if c is not severity and c.text)))
        elif block.kind == "item" and (label := re.match(r"(?s)(?:\[blocking\]|[Bb]locking:)(.*)", block.text)):
            found.append(("blocking", label[1].strip()))
    return [(severity, text) for severity, text in found if not re.fullmatch(r"(?i)\W*(none|n/a)?\W*", text)]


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
