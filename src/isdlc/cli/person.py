"""Tells a person at a terminal from a coding agent that has one."""

import os

from isdlc.cli.terminal import at_terminal
from isdlc.project.errors import Refusal

# Each host sets one of these for the commands that its model runs. Variables that people set to configure a host,
# such as CODEX_HOME, and those that an editor gives to every terminal, such as CURSOR_TRACE_ID, do not belong here.
AGENT_VARIABLES = (
    "ISDLC_PHASE",
    "AI_AGENT",
    "ANTIGRAVITY_AGENT",
    "AUGMENT_AGENT",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_SESSION_ID",
    "CLINE_ACTIVE",
    "CODEX_CI",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_THREAD_ID",
    "COPILOT_AGENT",
    "COPILOT_AGENT_SESSION_ID",
    "COPILOT_CLI",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "GOOSE_TERMINAL",
    "OPENCODE",
    "OPENCODE_CLIENT",
    "QWEN_CODE",
)


def agent_variable() -> str | None:
    """The variable that shows this shell to be an agent's, if there is one."""
    for name in AGENT_VARIABLES:
        if os.environ.get(name):
            return name
    # Claude Code's editor extensions set CLAUDECODE in the user's own terminals too, along with their port.
    if os.environ.get("CLAUDECODE") and not os.environ.get("CLAUDE_CODE_SSE_PORT"):
        return "CLAUDECODE"
    return None


def is_person() -> bool:
    return at_terminal() and not agent_variable()


def require_person(verb: str) -> None:
    if is_person():
        return
    message = f"Only a person can {verb}."
    if variable := agent_variable():
        message += f" This shell is an agent's, since {variable} is set."
    raise Refusal("ERR-BUILD-010", message, f"Ask the user to run `isdlc {verb}` at a terminal of their own.")
