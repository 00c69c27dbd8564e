"""Opening a review, splitting a large diff among reviewers, and merging what they find."""

import math
import re
import shutil

from msgspec.structs import replace

from isdlc.gates.artifacts import hints, review
from isdlc.gates.blocker import REJECTED, REVIEW_STALE, Blocker
from isdlc.gates.subject import Subject
from isdlc.project.files import write_atomic
from isdlc.project.layout import REVIEW
from isdlc.project.text import some, table_row
from isdlc.workflow.build import Build, diff_name, part_name
from isdlc.workflow.evidence.attention import attention

_LINES_A_PART = 800
_MOST_PARTS = 8


def open_review(build: Build, subject: Subject) -> Build:
    """A verdict from before this moment was not given on this code, so it is filed away."""
    work, report = subject.code, subject.folder / REVIEW
    if report.exists():
        earlier = len(list(subject.folder.glob("earlier-review-*.md")))
        report.replace(subject.folder / f"earlier-review-{earlier + 1}.md")
    shutil.rmtree((subject.folder / part_name(1)).parent, ignore_errors=True)  # merged into the report above
    patch = work.trees.patch(build.checkpoints.base, work.head) + "\n"
    parts = _split(patch) if build.modes.fan_out else []
    for number, text in enumerate([patch, *parts]):
        write_atomic(subject.project.root / diff_name(number), text)
    build = replace(build, reviewed_tree=work.head, review_parts=len(parts), hints=hints.for_review(subject.hints))
    left_out = [f"{build.left_out} If the work needs one, that is a blocking finding."] if build.left_out else []
    return replace(build, for_reviewer=[*attention(build, subject), *left_out])


def stale_review(build: Build, subject: Subject, blockers: list[Blocker]) -> Blocker | None:
    """Nothing is committed that its reviewer has not seen. A rejection stands whatever was edited since."""
    is_rejected = any(blocker.code == REJECTED for blocker in blockers)
    if is_rejected or "review" not in build.phase.checks or not build.reviewed_tree:
        return None
    if not (late := subject.code.changes_since(build.reviewed_tree)):
        return None
    message = (
        f"These changed after the review began: {some(late)}. The tests pass on them, and nobody has reviewed them."
    )
    return Blocker(REVIEW_STALE, message, "Have the new diff reviewed afresh; `isdlc next` gives the brief.")


def _split(patch: str) -> list[str]:
    """By whole files, in order, so that neighbours stay together. Nothing if one reviewer is enough."""
    lines = patch.count("\n")
    share = lines / min(math.ceil(lines / _LINES_A_PART), _MOST_PARTS)
    parts: dict[int, list[str]] = {}
    seen = 0
    for file in re.split(r"(?m)^(?=diff --git )", patch)[1:]:
        parts.setdefault(int((seen + file.count("\n") / 2) / share), []).append(file)
        seen += file.count("\n")
    return ["".join(files) for files in parts.values()] if len(parts) > 1 else []


def merge_parts(build: Build, subject: Subject) -> list[Blocker]:
    """Write the one report from the parts' own, or say which of those are wanting."""
    names = [part_name(number) for number in range(1, build.review_parts + 1)]
    if not names or ((subject.folder / REVIEW).exists() and not (subject.folder / names[0]).parent.exists()):
        return []
    faults, rejected = review.judgements(subject, names)
    if faults:
        return faults
    findings = dict.fromkeys(finding for name in names for finding in review.findings(subject, name))
    table = (
        ["", "| Severity | Finding |", "|---|---|", *(table_row(*finding) for finding in findings)] if findings else []
    )
    verdict = f"Verdict: {'request changes' if rejected else 'approve'}"
    answers = enumerate(hints.answered(subject, build.hints, names), 1)
    table += [f"\n- H{number}: {hint.answer}" for number, hint in answers if hint.answer]
    title = f"# Review, merged from {len(names)} parts"
    write_atomic(subject.folder / REVIEW, "\n".join([title, "", verdict, *table, ""]))
    return []
