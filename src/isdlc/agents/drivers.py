"""From the name of an agent to its driver."""

import shutil
from functools import partial

from isdlc.agents import claude, command
from isdlc.agents.turn import Driver
from isdlc.project.errors import Refusal


def driver_for(name: str) -> Driver:
    kind, _, rest = name.partition(":")
    if kind == "command" and rest.strip():
        return partial(command.work, rest)
    if name != "claude":
        raise Refusal("ERR-USAGE-001", f'There is no agent "{name}".', "Use claude, command:COMMAND or none.")
    if program := shutil.which("claude"):
        return partial(claude.work, program)
    fix = "Install Claude Code, or use --agent none to get the briefs yourself."
    raise Refusal("ERR-AGENT-001", "`claude` is not on the PATH.", fix)
