"""Denies an edit outside the phase's paths, by the rules that the engine stored in the state."""

import json
import os
import re

from isdlc.hook.outputs import Output, decide

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STATE = ".isdlc/state.json"


def guard_edit(event: "dict[str, Any]") -> Output | None:
    given = event["tool_input"]
    target = os.path.realpath(os.path.join(event.get("cwd", ""), given.get("file_path") or given["notebook_path"]))
    root = _root_of(target)
    if not root:
        return None
    path = target[len(root) :].lstrip(os.sep).replace(os.sep, "/")
    if path == _STATE:
        return decide("deny", "Only isdlc writes its state. Run `isdlc status`.")
    with open(os.path.join(root, _STATE), "rb") as file:
        rules = json.loads(file.read()).get("edit_rules", ())
    agent = event.get("agent_type", "").removeprefix("isdlc:")
    for literal, pattern, refusal, only_agent in rules:
        if literal in path and only_agent in ("", agent) and re.match(pattern, path):
            return decide("deny", refusal) if refusal else None
    return None


def _root_of(path: str) -> str | None:
    """The file's own worktree decides, wherever the conversation began."""
    while path != (folder := os.path.dirname(path)):
        if os.path.exists(os.path.join(folder, _STATE)):
            return folder
        if os.path.exists(os.path.join(folder, ".git")):
            return None
        path = folder
    return None
