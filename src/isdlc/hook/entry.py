"""The one entry point for every event. It runs before each edit, so it imports next to nothing."""

import json
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")


def main() -> None:
    try:
        output = _answer(json.loads(sys.stdin.buffer.read()))
    except Exception as error:  # a hook that fails must let the host go on
        print(f"isdlc hook: {type(error).__name__}: {error}", file=sys.stderr)
        return
    if output:
        print(json.dumps(output))


def _answer(event: "dict[str, Any]") -> "dict[str, Any] | None":
    if event["hook_event_name"] == "PreToolUse" and event["tool_name"] in _EDIT_TOOLS:
        from isdlc.hook.edits import guard_edit

        return guard_edit(event)
    if (
        event["hook_event_name"] == "PreToolUse"
        and event["tool_name"] == "Bash"
        and "isdlc" not in str(event["tool_input"])
    ):
        return None  # the host also sends any command that holds `$(...)`
    if sys.flags.no_site:
        import site

        site.main()
    from isdlc.hook.events import answer

    return answer(event, as_plugin="--plugin" in sys.argv)
