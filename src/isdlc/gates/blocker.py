"""Why a gate did not pass."""

from collections.abc import Sequence

from msgspec import Struct

from isdlc.project.files import write_atomic
from isdlc.project.layout import CACHE, Project


class Blocker(Struct, frozen=True, omit_defaults=True):
    code: str
    message: str
    fix: str
    waivable: str = ""  # what a person's waiver would name, if one can lift this


REJECTED = "review-finding"  # the work is at fault, and not the review of it
RERUN = "If you mended something outside the repository, run `isdlc advance --rerun`."
WAIVE = "If that is intended, a person runs `isdlc waive --reason WHY`."
# The user may be working in the same checkout, so every step that changes a file back ends with this.
NOT_YOURS = "A change that you did not make may be the user's: leave it as it is, stop, and tell them."
REVIEW_STALE = "review-stale"
FAULT_MISSED = "fault-missed"

_MOST_BLOCKERS = 12
_OVERFLOW = "blockers.txt"


def bounded(blockers: Sequence[Blocker]) -> list[Blocker]:
    """As many as a reply can carry. The last then says where `write_overflow` has put them all."""
    if len(blockers) <= _MOST_BLOCKERS + 1:
        return list(blockers)
    message = f"... and {len(blockers) - _MOST_BLOCKERS} more"
    return [*blockers[:_MOST_BLOCKERS], Blocker("more", message, f"All of them are in {CACHE}/{_OVERFLOW}.")]


def write_overflow(project: Project, blockers: Sequence[Blocker]) -> None:
    if len(bounded(blockers)) < len(blockers):
        write_atomic(project.cache() / _OVERFLOW, _listed(blockers) + "\n")


def describe_blockers(blockers: Sequence[Blocker]) -> str:
    """A list for a worker to act on."""
    return _listed(bounded(blockers))


def _listed(blockers: Sequence[Blocker]) -> str:
    """A remedy that neighbours share is given once."""
    lines = []
    for blocker, following in zip(blockers, [*blockers[1:], None], strict=False):
        lines.append("- " + blocker.message.replace("\n", "\n    "))
        if not following or following.fix != blocker.fix:
            lines.append(f"  Fix: {blocker.fix}")
    return "\n".join(lines)
