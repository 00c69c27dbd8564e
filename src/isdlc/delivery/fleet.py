"""`build --ready`: many items at once, each in its worktree, by dependency and priority."""

import time
from collections.abc import Callable
from threading import Condition, Thread
from typing import NamedTuple

from isdlc.agents.budget import Budget
from isdlc.agents.loop import Job, Loop
from isdlc.backlog.catalog import Catalog
from isdlc.backlog.item import Item
from isdlc.backlog.meta import PLANNED
from isdlc.backlog.planning import urgency, waiting_on
from isdlc.backlog.store import adopt, editing
from isdlc.delivery.merge import half_merged, merge
from isdlc.delivery.worktree import base_for_worktrees, location, prepare
from isdlc.phases.answer import Answer
from isdlc.project import git
from isdlc.project.config import Config
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.project.locks import locked
from isdlc.project.numbering import phase_number
from isdlc.workflow.advance import advance
from isdlc.workflow.answers import status
from isdlc.workflow.branches.finished import finished_builds
from isdlc.workflow.options import Options
from isdlc.workflow.start import start
from isdlc.workflow.state import builds_elsewhere


class Outcome(NamedTuple):
    item: str
    state: str  # done, merged, blocked, waiting, failed or not started
    detail: str
    cost: float = 0
    seconds: float = 0


class Fleet:
    def __init__(
        self, project: Project, agent: str, settings: Config, options: Options, jobs: int, merging: bool
    ) -> None:
        self._project, self._agent, self._settings = project, agent, settings
        self._options = options._replace(yes=True, unattended=True, may_ask=False)
        self._jobs, self._merging = jobs, merging
        self.budget = Budget(settings.limits, jobs)
        self._changed = Condition()
        self._files: dict[str, set[str]] = {}  # of each running build, once it has planned them
        self._phases: dict[str, str] = {}
        self._tips: dict[str, str] = {}  # of what is built and not merged
        self._outcomes: list[Outcome] = []

    def run(self, report: Callable[[Outcome], None]) -> list[Outcome]:
        with locked(self._project, "queue", wait=0):
            # A build that was killed just after its last commit is still running, and is resumed like any other.
            running = {build.item for build in builds_elsewhere(self._project).values()}
            self._tips = {slug: one.tip for slug, one in finished_builds(self._project).items() if slug not in running}
            if self._merging:
                self._merge_what_is_finished()
            queue, told = self._queue(), 0
            with self._changed:
                while True:
                    self._launch(queue)
                    for outcome in self._outcomes[told:]:
                        report(outcome)
                    told = len(self._outcomes)
                    if not self._files:
                        break
                    self._project.tell(", ".join(f"{slug} {phase}" for slug, phase in self._phases.items()))
                    self._changed.wait(1)
        catalog = Catalog(self._project)
        left = [Outcome(slug, "not started", self._why_not(catalog, catalog.of(slug))) for slug in queue]
        return [*self._outcomes, *left]

    def _merge_what_is_finished(self) -> None:
        """An earlier run may have been stopped between an item's finish and the end of its merge."""
        in_worktrees = [slug for slug in self._tips if location(self._project, slug).exists()]
        # An item's branch holds those of the items that it stands on, which go first.
        in_worktrees.sort(key=lambda slug: int(git.git(self._project.root, "rev-list", "--count", self._tips[slug])))
        for slug in dict.fromkeys([*half_merged(self._project), *in_worktrees]):
            try:
                state, detail = self._merge(slug)
            except Refusal as refusal:
                state, detail = "failed", refusal.message
            if state == "merged":
                self._tips.pop(slug, None)
            self._outcomes.append(Outcome(slug, state, detail))

    def _queue(self) -> list[str]:
        with editing(self._project) as catalog:
            items = [item for item in catalog.items() if item.entry and not item.broken]
            wanted = [item for item in items if item.status not in ("done", "building") and item.slug not in self._tips]
            wanted.sort(key=lambda item: urgency(item.meta.text("priority")))
            return list(dict.fromkeys(adopt(catalog, item) for item in wanted))

    def _launch(self, queue: list[str]) -> None:
        catalog = Catalog(self._project)
        for slug in list(queue):
            if len(self._files) == self._jobs or self.budget.is_spent:
                return
            item = catalog.of(slug)
            planned = set(item.meta.table(PLANNED))
            if self._is_free(slug, planned) and (commit := self._starting_commit(catalog, item)) is not None:
                queue.remove(slug)
                self._files[slug] = planned
                Thread(target=self._build, args=(slug, commit), daemon=True).start()

    def _is_free(self, slug: str, files: set[str]) -> bool:
        return not any(files & held for other, held in self._files.items() if other != slug)

    def _starting_commit(self, catalog: Catalog, item: Item) -> str | None:
        """On top of its dependencies' branches, if they are built and one of them holds the rest. Empty is the base."""
        tips = [self._tips.get(slug, "") for slug in waiting_on(catalog, item)]
        if not all(tips) or (tips and self._merging):
            return None
        holding_all = (tip for tip in tips if all(git.is_ancestor(self._project.root, other, tip) for other in tips))
        return next(holding_all, None) if tips else ""

    def _why_not(self, catalog: Catalog, item: Item) -> str:
        needed = waiting_on(catalog, item)
        return f"it needs {', '.join(needed)} built and merged" if needed else "the budget is spent"

    def _build(self, slug: str, commit: str) -> None:
        started, loop = time.monotonic(), None
        try:
            there = prepare(self._project._replace(tell=lambda _: None), slug, commit)
            loop = Loop(there, self._agent, self._settings, self.budget)
            first = start(there, slug, self._options._replace(base_branch=base_for_worktrees(self._project)))
            job = Job("build", lambda: status(there, brief=True), lambda: self._paced(there, slug, advance(there)))
            state, detail = self._conclude(slug, loop.run(job, self._paced(there, slug, first), lambda _: None), there)
        except Exception as failure:  # one build's failure must not stop the rest
            state, detail = "failed", failure.message if isinstance(failure, Refusal) else repr(failure)
        with self._changed:
            del self._files[slug]
            self._phases.pop(slug, None)
            self._outcomes.append(Outcome(slug, state, detail, loop.spent if loop else 0, time.monotonic() - started))
            self._changed.notify_all()

    def _paced(self, there: Project, slug: str, answer: Answer) -> Answer:
        """An item that was raw learns its files only in phase 02, and waits there for any build that holds one."""
        planned = set(Catalog(there).of(slug).meta.table(PLANNED))
        with self._changed:
            if planned != self._files[slug] and answer.state != "done":
                self._files[slug] = set()
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._is_free(slug, planned))
                self._files[slug] = planned
            self._phases[slug] = phase_number(str(answer.phase))
        return answer

    def _conclude(self, slug: str, answer: Answer, there: Project) -> tuple[str, str]:
        if answer.state != "done":
            return answer.state, f"{answer.summary} It is in {there.root}."
        if not self._merging:
            self._tips[slug] = git.git(there.root, "rev-parse", "HEAD")
            return "done", f"on {answer.branch}"
        return self._merge(slug)

    def _merge(self, slug: str) -> tuple[str, str]:
        merged = merge(self._project._replace(tell=lambda _: None), slug)
        return ("merged", f"into {merged.branch}") if merged.state == "done" else ("blocked", merged.summary)
