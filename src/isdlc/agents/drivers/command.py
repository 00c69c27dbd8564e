"""Any program as an agent: it gets the brief on standard input."""

from isdlc.agents.turn import Ending, Turn
from isdlc.project import process


def work(command: str, turn: Turn) -> Ending:
    done = process.run(
        command,
        turn.project.root,
        turn.seconds,
        environment=turn.environment(),
        stdin=turn.prompt,
        on_line=lambda line: turn.project.tell(line) if line else None,
    )
    failure = f"It exited {done.exit_code}.\n{done.tail(10)}".strip() if done.exit_code else ""
    return Ending(done.tail(30), failure=failure, timed_out=done.timed_out)
