"""Why a gate did not pass."""

from msgspec import Struct


class Blocker(Struct, frozen=True, omit_defaults=True):
    code: str
    message: str
    fix: str
    waivable: str = ""  # what a person's waiver would name, if one can lift this


RERUN = "If you mended something outside the repository, run `isdlc advance --rerun`."
WAIVE = "If that is intended, a person runs `isdlc waive --reason WHY`."
