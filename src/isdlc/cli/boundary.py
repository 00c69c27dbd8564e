"""The one place where a failure of any kind becomes a message and an exit code."""

import os

from isdlc.cli.reply import INTERRUPTED, REFUSED, USAGE
from isdlc.project.errors import RESUMES, USAGE_ERROR, Refusal


def explain(failure: BaseException) -> tuple[Refusal, int]:
    if isinstance(failure, Refusal):
        return failure, USAGE if failure.code == USAGE_ERROR else REFUSED
    if isinstance(failure, KeyboardInterrupt):
        return Refusal("ERR-INTERRUPTED", "Interrupted.", RESUMES), INTERRUPTED
    if isinstance(failure, OSError):
        message = f"{failure.strerror or failure}{f': {failure.filename}' if failure.filename else ''}."
        return Refusal("ERR-FILE-003", message, "Mend that, and repeat the command."), REFUSED
    if os.environ.get("ISDLC_DEBUG"):
        raise failure
    fix = "This is a fault in isdlc. Repeat it with ISDLC_DEBUG=1 for the traceback, and report it."
    return Refusal("ERR-INTERNAL-001", f"{type(failure).__name__}: {failure}", fix), REFUSED
