"""How far an item's analysis has come. `analyze` and `build` both go through here."""

from collections.abc import Sequence
from contextlib import suppress

from isdlc.analysis import derived, staleness
from isdlc.backlog.meta import PLANNED, Meta
from isdlc.backlog.planning import overlaps
from isdlc.backlog.store import changing
from isdlc.gates.artifacts.impact import planned
from isdlc.gates.subject import Subject, Unreadable
from isdlc.phases.definition import Phase
from isdlc.phases.gate import check_phase
from isdlc.phases.machine import position
from isdlc.project.git import short_head
from isdlc.project.text import now
from isdlc.scan.scope import scope_of_plan


def standing(subject: Subject, meta: Meta, phases: Sequence[Phase]) -> list[Phase]:
    """The leading analysis phases that are recorded as passed and would still pass."""

    def stands(phase: Phase) -> bool:
        return phase.analysis and (phase.id in meta.phases) and not check_phase(subject, phase)

    return list(phases[: position(phases, stands)])


def record_pass(subject: Subject, phase: Phase) -> Meta:
    scope = derived.write_quick_scan(subject) if phase.derives == "quick-scan" else None
    if phase.derives == "user-stories":
        derived.extend_quick_scan(subject)
    with changing(subject.project, subject.slug) as meta:
        if phase.derives == "user-stories":
            derived.write_user_stories(subject)
        elif phase.derives == "uncovered":
            derived.write_uncovered(subject, meta)
        elif phase.derives == "usage":
            derived.write_usage(subject, meta)
        elif phase.derives == "file-digests":
            _record_files(subject, meta)
            scope = scope_of_plan(len(meta.table(PLANNED)), meta.text("scope"))
            subject.attention += overlaps(subject.project, list(meta.table(PLANNED)), subject.slug)
        if phase.analysis:
            meta.complete(phase.id)
        meta.data |= {"updated_at": now(), "codebase_hash": short_head(subject.project.root)}
        meta.data |= {"scope": scope} if scope else {}
    return meta


def make_current(subject: Subject, meta: Meta, *, from_start: bool, accept: bool, yes: bool) -> Meta:
    """Deal with a stale analysis as asked, or ask. Artifacts are kept either way."""
    changed = [] if from_start else staleness.changed_files(subject, meta)
    if not changed and not from_start:
        return meta
    if not (from_start or accept or yes):
        raise staleness.stale_question(subject.project, subject.slug, meta, changed)
    if changed and not accept:
        subject.note(f"The analysis was stale, so it starts again. Changed since: {', '.join(changed)}.")
    with changing(subject.project, subject.slug) as meta:
        if accept and not from_start:
            _record_files(subject, meta)
            meta.data["codebase_hash"] = short_head(subject.project.root)
        else:
            meta.reopen()
    return meta


def _record_files(subject: Subject, meta: Meta) -> None:
    with suppress(Unreadable):
        meta.data[PLANNED] = staleness.digests(subject.project, planned(subject))
