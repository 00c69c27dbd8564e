"""Why a gate did not pass."""

from msgspec import Struct


class Blocker(Struct, frozen=True, omit_defaults=True):
    code: str
    message: str
    fix: str
    waivable: str = ""  # what a person's waiver would name, if one can lift this
