"""From the name of an agent to its driver."""

import shutil
from functools import partial

from isdlc.agents.drivers import acp, claude, codex, command
from isdlc.agents.turn import Driver
from isdlc.project.errors import USAGE_ERROR, Refusal

_BY_PROGRAM = {"claude": claude.work, "codex": codex.work}
_BY_PREFIX = {"command": command.work, "acp": acp.work}


def driver_for(name: str) -> Driver:
    kind, _, rest = name.partition(":")
    if kind in _BY_PREFIX and rest.strip():
        return partial(_BY_PREFIX[kind], rest)
    if name not in _BY_PROGRAM:
        fix = "Use claude, codex, acp:COMMAND, command:COMMAND or none."
        raise Refusal(USAGE_ERROR, f'There is no agent "{name}".', fix)
    if program := shutil.which(name):
        return partial(_BY_PROGRAM[name], program)
    raise Refusal(
        "ERR-AGENT-001", f"`{name}` is not on the PATH.", "Install it, or use --agent none to get the briefs."
    )
