"""Codex as a subprocess, in its own sandbox, which lets it write in the project and nowhere else."""

from isdlc.agents.drivers.events import Event, no_result, stream
from isdlc.agents.turn import Ending, Turn


def work(program: str, turn: Turn) -> Ending:
    model = [f"--model={turn.model}"] if turn.model else []
    argv = [program, "exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox=workspace-write", *model, "-"]
    done, events = stream(turn, argv, turn.prompt, _activity, _tells_the_end)
    last = {event["type"]: event for event in events}
    usage = last.get("turn.completed", {}).get("usage", {})
    failure = "" if "turn.completed" in last and not done.exit_code else no_result(done)
    return Ending(
        last.get("item.completed", {}).get("item", {}).get("text", ""),
        tokens=usage.get("input_tokens", 0) + usage.get("output_tokens", 0),
        failure=last.get("turn.failed", {}).get("error", {}).get("message") or failure,
        timed_out=done.timed_out,
    )


def _tells_the_end(event: Event) -> bool:
    return bool(
        event["type"] in ("turn.completed", "turn.failed") or event.get("item", {}).get("type") == "agent_message"
    )


def _activity(event: Event) -> str:
    return str(event.get("message") or event["item"].get("command") or "")
