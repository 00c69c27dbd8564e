"""Any Agent Client Protocol agent. The conversation is held by a child, so that one kill ends both."""

import json
import sys

from isdlc.agents.drivers.events import no_result, stream
from isdlc.agents.turn import Ending, Turn


def work(command: str, turn: Turn) -> Ending:
    order = {
        "command": command,
        "prompt": turn.prompt,
        "model": turn.model,
        "writable": turn.writable,
        "commands": turn.shell,
    }
    argv = [sys.executable, "-P", "-m", "isdlc.agents.drivers.acp_client"]
    done, events = stream(
        turn, argv, json.dumps(order), lambda event: str(event["activity"]), lambda event: "ending" in event
    )
    return Ending(**events[-1]["ending"]) if events else Ending(failure=no_result(done), timed_out=done.timed_out)
