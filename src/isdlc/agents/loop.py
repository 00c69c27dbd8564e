"""The headless loop: brief, fresh agent, gate, until the work is done or a limit is reached."""

import time
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from isdlc.agents.budget import Budget
from isdlc.agents.drivers.by_name import driver_for
from isdlc.agents.turn import Driver, Ending, Turn
from isdlc.backlog.store import changing
from isdlc.gates.blocker import Blocker, describe_blockers
from isdlc.phases.answer import Answer
from isdlc.project.config import Config, PhaseAgent
from isdlc.project.errors import RESUMES, Refusal
from isdlc.project.layout import Project
from isdlc.project.locks import locked
from isdlc.project.numbering import phase_number
from isdlc.project.text import clip

_CLOSING = (
    "Earlier attempts may have left work on disk: build on it. "
    "You are the fresh context. When you have finished, stop with a short summary; the gate is run for you."
)


class Job(NamedTuple):
    """An analysis or a build, as the loop sees it."""

    lock: str  # held throughout, so that an agent cannot move the work on and act as its own reviewer
    current: Callable[[], Answer]
    advance: Callable[[], Answer]


class Attempt(NamedTuple):
    stage: str
    passed: bool
    seconds: float
    cost: float | None
    answer: Answer


class Loop:
    def __init__(self, project: Project, agent: str, settings: Config, budget: Budget | None = None) -> None:
        self.project = project
        self.agent = agent
        self.budget = budget or Budget(settings.limits)
        named = (agent, *(own.agent for own in settings.agent.phases.values()))
        self._drivers = {name: driver_for(name) for name in named if name}  # a missing one stops us before any work
        self.settings = settings
        self.spent = 0.0

    def run(self, job: Job, answer: Answer, show: Callable[[Attempt], None]) -> Answer:
        # Present between an agent's last word and the gate's, so that a resumed run does not pay for it twice.
        unjudged = self.project.cache() / f"{answer.item}.unjudged"
        with locked(self.project, job.lock, wait=0):
            number = 0
            while answer.state in ("working", "blocked"):
                before, stage, started, ending = answer, _stage(answer), time.monotonic(), Ending()
                number += 1
                if not (unjudged.exists() and unjudged.read_text(encoding="utf-8") == stage):
                    ending = self.turn(answer if answer.brief else job.current(), answer.blockers, number)
                    unjudged.write_text(stage, encoding="utf-8")
                answer = job.advance()
                unjudged.unlink()
                passed = not answer.blockers or answer.phases[str(before.phase)]
                show(Attempt(stage, passed, time.monotonic() - started, ending.cost, answer))
                if _stage(answer) != stage:
                    number = 0
                elif number >= self.settings.limits.tries and answer.state == "blocked":
                    return _out_of_tries(answer, number, ending)
        return answer

    def turn(self, answer: Answer, blockers: list[Blocker], number: int) -> Ending:
        """One fresh agent for the brief, or one for each of its parts, side by side."""
        refusal = blockers and f"The gate refused the work so far. Mend this:\n{describe_blockers(blockers)}"
        briefs = answer.parts or [answer.brief or ""]
        plain = self._plain_turn(str(answer.phase), len(briefs))
        plain = plain._replace(item=str(answer.item), step=answer.step or "", attempt=number)
        turns = [
            plain._replace(
                prompt="\n\n".join(text for text in (brief, *answer.notes, refusal, _CLOSING) if text),
                writable=answer.writable,
                commands=answer.commands,
                step=f"part-{part}" if answer.parts else plain.step,
            )
            for part, brief in enumerate(briefs, 1)
        ]
        started, endings = time.monotonic(), _side_by_side(self._work, turns)
        costs = [ending.cost for ending in endings if ending.cost is not None]
        self._record_cost(plain, len(turns), sum(costs) if costs else None, time.monotonic() - started)
        for ending in endings:
            self._require_success(plain.phase, ending)
        return endings[-1]._replace(cost=sum(costs) if costs else None)

    def errand(self, name: str, brief: str, writable: list[str]) -> None:
        """A turn that belongs to no item."""
        self._require_success(name, self._work(self._plain_turn(name, 1)._replace(prompt=brief, writable=writable)))

    def _plain_turn(self, phase: str, sharing: int) -> Turn:
        limits = self.settings.limits
        if self.budget.is_spent:
            raise self.budget.refusal(phase)
        project = self.project._replace(tell=lambda activity: self.project.tell(f"{phase}: {activity}"))
        project.tell("the agent is working")
        return Turn(project, phase, self.settings.agent, limits.agent_timeout, self.budget.allowance / sharing)

    def _work(self, turn: Turn) -> Ending:
        by_phase = self.settings.agent.phases
        own = by_phase.get(turn.phase) or by_phase.get(phase_number(turn.phase)) or PhaseAgent()
        model = own.model or ("" if own.agent else self.settings.agent.model)
        ending = self._drivers[own.agent or self.agent](turn._replace(model=model))
        self.budget.spend(ending.cost, ending.tokens)
        return ending

    def _require_success(self, phase: str, ending: Ending) -> None:
        if ending.out_of_budget:
            raise self.budget.refusal(phase)
        if ending.timed_out:
            message = f"The agent was stopped after {self.settings.limits.agent_timeout:g} seconds in {phase}."
            raise Refusal("ERR-AGENT-003", message, f"{RESUMES} The limit is limits.agent_timeout.")
        if ending.failure:
            raise Refusal("ERR-AGENT-002", f"The agent failed in {phase}. {clip(ending.failure, 1500)}", RESUMES)

    def _record_cost(self, turn: Turn, turns: int, cost: float | None, seconds: float) -> None:
        self.spent += cost or 0
        with changing(self.project, turn.item) as meta:
            so_far = meta.table("costs").get(turn.phase, {})
            added = {"turns": turns, "seconds": seconds} | ({} if cost is None else {"usd": cost})
            meta.merge("costs", **{turn.phase: so_far | {k: round(so_far.get(k, 0) + v, 4) for k, v in added.items()}})


def _stage(answer: Answer) -> str:
    return f"{answer.phase} {answer.step or ''}".strip()


def _side_by_side(driver: Driver, turns: list[Turn]) -> list[Ending]:
    if len(turns) == 1:
        return [driver(turns[0])]
    from multiprocessing.pool import ThreadPool  # whose threads, unlike an executor's, do not delay Ctrl-C

    with ThreadPool(len(turns)) as pool:
        return pool.map(driver, turns)


def _out_of_tries(answer: Answer, tries: int, ending: Ending) -> Answer:
    return replace(
        answer,
        summary=f"The agent did not pass the gate of {answer.phase} in {tries} tries.",
        notes=[f"It said: {clip(ending.said, 600)}"] if ending.said else [],
        next="mend that yourself or leave it to the agent, and run the same command again",
    )
