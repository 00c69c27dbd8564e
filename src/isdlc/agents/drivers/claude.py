"""Claude Code as a subprocess, with only the permissions that the phase needs."""

import json

from isdlc.agents.drivers.events import Event, no_result, stream
from isdlc.agents.turn import ENGINE_FILES, Ending, Turn


def arguments(turn: Turn) -> list[str]:
    shell = turn.shell
    # `./` anchors a rule at the working directory, where a leading `/` would mean a settings file's.
    edits = [f"Edit(.{path})" if path[0] == "/" else f"Edit({path})" for path in turn.writable]
    steps = dict.fromkeys(step for command in shell for step in command.split(" && "))  # the host judges each apart
    runs = [rule for command in steps for rule in (f"Bash({command})", f"Bash({command} *)")]
    extra = list(turn.settings.allow) if shell else []
    tools = [
        "Read",
        "Glob",
        "Grep",
        "Edit",
        "Write",
        *(["Bash"] if shell else []),
        *(r.partition("(")[0] for r in extra),
    ]
    permissions = {"allow": edits + runs + extra, "deny": [f"Edit(./{path})" for path in ENGINE_FILES]}
    return [
        "--print",
        "--output-format=stream-json",
        "--verbose",
        "--no-session-persistence",
        "--strict-mcp-config",
        # acceptEdits also lets it move and delete files in the project; dontAsk denies all that is not listed.
        f"--permission-mode={'acceptEdits' if '/**' in turn.writable else 'dontAsk'}",
        f"--tools={','.join(dict.fromkeys(tools))}",
        f"--settings={json.dumps({'permissions': permissions})}",
        f"--max-budget-usd={max(turn.budget, 0.0001):.4f}",
        *([f"--model={turn.model}"] if turn.model else []),
    ]


def work(program: str, turn: Turn) -> Ending:
    done, results = stream(turn, [program, *arguments(turn)], turn.prompt, _activity, lambda e: e["type"] == "result")
    if not results:
        return Ending(failure=no_result(done), timed_out=done.timed_out)
    result = results[-1]
    said = str(result.get("result") or "")
    # An API failure arrives with the subtype "success"; only is_error tells.
    failed = result.get("is_error") or done.exit_code
    return Ending(
        said,
        result.get("total_cost_usd"),
        sum(result.get("usage", {}).get(kind, 0) for kind in ("input_tokens", "output_tokens")),
        (said or str(result.get("subtype"))) if failed else "",
        done.timed_out,
        result.get("subtype") == "error_max_budget_usd",
    )


def _activity(event: Event) -> str:
    if event.get("subtype") == "api_retry":
        return f"the API answered {event.get('error_status')}; retrying"
    for block in event["message"]["content"] if event["type"] == "assistant" else ():
        if block["type"] == "tool_use":
            given = block["input"]
            return f"{block['name']} {given.get('file_path') or given.get('command') or given.get('pattern') or ''}"
    return ""
