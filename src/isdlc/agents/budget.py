"""What one command may spend, shared by all the builds that it runs."""

from threading import Lock

from isdlc.project.config import Limits
from isdlc.project.errors import RESUMES, Refusal


class Budget:
    def __init__(self, limits: Limits, sharers: int = 1) -> None:
        self._limits = limits
        self._sharers = sharers
        self._lock = Lock()
        self.cost = 0.0
        self.tokens = 0

    def spend(self, cost: float | None, tokens: int) -> None:
        with self._lock:
            self.cost += cost or 0
            self.tokens += tokens

    @property
    def is_spent(self) -> bool:
        return self.cost >= self._limits.cost or self.tokens >= self._limits.tokens

    @property
    def allowance(self) -> float:
        """For one turn, so that turns running side by side cannot together go past the limit."""
        return (self._limits.cost - self.cost) / self._sharers

    def refusal(self, phase: str) -> Refusal:
        spent = f"${self.cost:.2f} of ${self._limits.cost:.2f}, and {self.tokens:,} of {self._limits.tokens:,} tokens"
        fix = f"{RESUMES} The limits are limits.cost (or --max-cost) and limits.tokens."
        return Refusal("ERR-AGENT-004", f"This run reached its budget in {phase}: {spent}.", fix)
