"""The headless loop: brief, fresh agent, gate, until the work is done or a limit is reached."""

import time
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from isdlc.agents.turn import Driver, Ending, Turn
from isdlc.backlog.store import changing
from isdlc.gates.blocker import Blocker
from isdlc.phases.answer import Answer
from isdlc.phases.briefs import describe_blockers
from isdlc.project.config import Config
from isdlc.project.errors import Refusal
from isdlc.project.files import locked
from isdlc.project.layout import Project
from isdlc.project.text import clip

_RESUME = "Nothing is lost: the same command resumes."
_CLOSING = (
    "Earlier attempts may have left work on disk: build on it. "
    "When you have finished, stop with one line; the gate is run for you."
)


class Job(NamedTuple):
    """An analysis or a build, as the loop sees it."""

    lock: str  # held throughout, so that an agent cannot move the work on and act as its own reviewer
    current: Callable[[], Answer]
    advance: Callable[[], Answer]


class Attempt(NamedTuple):
    phase: str
    number: int
    seconds: float
    cost: float | None
    answer: Answer


class Loop:
    def __init__(self, project: Project, driver: Driver, settings: Config) -> None:
        self.project = project
        self.driver = driver
        self.settings = settings
        self.spent = 0.0

    def run(self, job: Job, answer: Answer, go_on: Callable[[Attempt], bool]) -> Answer:
        """`go_on` hears of each attempt, and may stop the loop between phases."""
        item = str(answer.item)
        # Present between an agent's last word and the gate's, so that a resumed run does not pay for it twice.
        unjudged = self.project.cache() / f"{item}.unjudged"
        with locked(self.project, job.lock, wait=0):
            number = 0
            while answer.state in ("working", "blocked"):
                phase, started, ending = str(answer.phase), time.monotonic(), Ending()
                number += 1
                if not (unjudged.exists() and unjudged.read_text(encoding="utf-8") == phase):
                    ending = self._turn(answer if answer.brief else job.current(), answer.blockers, number)
                    unjudged.write_text(phase, encoding="utf-8")
                answer = job.advance()
                unjudged.unlink()
                if not go_on(Attempt(phase, number, time.monotonic() - started, ending.cost, answer)):
                    return replace(answer, brief=None, next="run the same command to go on")
                if answer.phase != phase:
                    number = 0
                elif number >= self.settings.limits.tries and answer.state == "blocked":
                    return _out_of_tries(answer, number, ending)
        return answer

    def _turn(self, answer: Answer, blockers: list[Blocker], number: int) -> Ending:
        limits = self.settings.limits
        item, phase = str(answer.item), str(answer.phase)
        if self.spent >= limits.cost:
            raise self._over_budget(phase)
        refusal = blockers and f"The gate refused the work so far. Mend this:\n{describe_blockers(blockers)}"
        turn = Turn(
            self.project._replace(tell=lambda activity: self.project.tell(f"{phase}: {activity}")),
            item,
            phase,
            number,
            "\n\n".join(part for part in (answer.brief, *answer.notes, refusal, _CLOSING) if part),
            answer.writable,
            answer.commands,
            self.settings.agent,
            limits.agent_timeout,
            limits.cost - self.spent,
        )
        turn.project.tell("the agent is working")
        started = time.monotonic()
        ending = self.driver(turn)
        self._record_cost(item, phase, ending.cost, time.monotonic() - started)
        if ending.out_of_budget:
            raise self._over_budget(phase)
        if ending.timed_out:
            message = f"The agent was stopped after {limits.agent_timeout:g} seconds in {phase}."
            raise Refusal("ERR-AGENT-003", message, f"{_RESUME} The limit is limits.agent_timeout.")
        if ending.failure:
            raise Refusal("ERR-AGENT-002", f"The agent failed in {phase}. {clip(ending.failure, 1500)}", _RESUME)
        return ending

    def _record_cost(self, item: str, phase: str, cost: float | None, seconds: float) -> None:
        self.spent += cost or 0
        with changing(self.project, item) as meta:
            so_far = meta.table("costs").get(phase, {})
            added = {"turns": 1, "seconds": seconds} | ({} if cost is None else {"usd": cost})
            meta.merge("costs", **{phase: so_far | {k: round(so_far.get(k, 0) + v, 4) for k, v in added.items()}})

    def _over_budget(self, phase: str) -> Refusal:
        message = f"This run has spent ${self.spent:.2f} of its ${self.settings.limits.cost:.2f}, in {phase}."
        return Refusal("ERR-AGENT-004", message, f"{_RESUME} The limit is limits.cost, or --max-cost.")


def _out_of_tries(answer: Answer, tries: int, ending: Ending) -> Answer:
    return replace(
        answer,
        summary=f"The agent did not pass the gate of {answer.phase} in {tries} tries.",
        notes=[f"It said: {clip(ending.said, 600)}"] if ending.said else [],
        next="mend that yourself or leave it to the agent, and run the same command again",
    )
