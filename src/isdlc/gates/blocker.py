"""Why a gate did not pass."""

from collections.abc import Sequence

from msgspec import Struct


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

_MOST_BLOCKERS = 12


def describe_blockers(blockers: Sequence[Blocker]) -> str:
    """A list for a worker to act on, giving a shared remedy once."""
    shown = blockers[:_MOST_BLOCKERS]
    lines = []
    for blocker, following in zip(shown, [*shown[1:], None], strict=False):
        lines.append("- " + blocker.message.replace("\n", "\n    "))
        if not following or following.fix != blocker.fix:
            lines.append(f"  Fix: {blocker.fix}")
    more = [f"- ... and {len(blockers) - len(shown)} more"] if len(blockers) > len(shown) else []
    return "\n".join(lines + more)
