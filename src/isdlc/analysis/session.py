"""The `analyze` verb. It keeps its place in meta.json alone, so it runs beside a build."""

from isdlc.analysis.progress import make_current, record_pass, standing
from isdlc.analysis.take import take
from isdlc.gates.blocker import Blocker
from isdlc.gates.checks import run_checks
from isdlc.gates.subject import Subject
from isdlc.phases.answer import Answer
from isdlc.phases.briefs import placeholders, render_brief
from isdlc.phases.definition import load_workflow
from isdlc.project.constitution import load_articles
from isdlc.project.errors import Refusal
from isdlc.project.layout import ITEMS, Project
from isdlc.project.process import shell_word

_ATTENDED = "do the brief, sum it up for the user and ask whether to go on; when they say so"


class Analysis:
    def __init__(
        self,
        project: Project,
        query: str,
        *,
        add: bool = False,
        yes: bool = False,
        unattended: bool = False,
        from_start: bool = False,
        accept: bool = False,
    ) -> None:
        self.project = project
        self.unattended = yes or unattended
        self.phases = [phase for phase in load_workflow(project).phases if phase.analysis]
        self.slug, item = take(project, query, ("ERR-RESOLVE-001", "ERR-ANALYZE-001"), may_add=add, yes=yes)
        if item.status == "building":
            fix = "Run `isdlc next` where it is being built, or `isdlc cancel` first."
            raise Refusal("ERR-ANALYZE-008", f"{self.slug} is being built.", fix)
        self.title = item.title
        subject = self._subject()
        meta = make_current(subject, item.meta, from_start=from_start, accept=accept, yes=yes)
        self.notes = subject.attention
        self.position = len(standing(subject, meta, self.phases))
        self._just_begun = self._run_automatic()

    def current(self) -> Answer:
        return self._answer("", [])

    def advance(self) -> Answer:
        """Run the gate of the phase in hand, and hand out the next brief if it passes."""
        if self.position == len(self.phases):
            return self.current()
        phase, subject = self.phases[self.position], self._subject()
        if blockers := run_checks(subject, phase.checks):
            return self._answer(f"The gate of {phase.id} did not pass.", blockers)
        record_pass(subject, phase)
        self.position += 1
        self._run_automatic()
        return self._answer(f"{phase.id} passed.", [])

    def carry_on(self) -> Answer:
        """`--continue`. Before any brief was handed out there is nothing to check."""
        return self.current() if self._just_begun else self.advance()

    def _run_automatic(self) -> bool:
        before = self.position
        while self.position < len(self.phases) and (phase := self.phases[self.position]).auto:
            if run_checks(subject := self._subject(), phase.checks):
                break
            record_pass(subject, phase)
            self.position += 1
        return self.position > before

    def _subject(self) -> Subject:
        return Subject(self.project, self.slug, placeholders(self.project, self.phases))

    def _answer(self, summary: str, blockers: list[Blocker]) -> Answer:
        progress = {phase.id: index < self.position for index, phase in enumerate(self.phases)}
        name = shell_word(self.slug)
        notes, self.notes = self.notes, []
        if self.position == len(self.phases):
            summary = f"{summary} The analysis of {self.slug} is complete and current.".strip()
            return Answer(
                item=self.slug,
                state="done",
                summary=summary,
                phases=progress,
                next=f"run `isdlc build {name}`",
            )
        phase = self.phases[self.position]
        command = f"isdlc analyze {name} --continue --agent none" + " --yes" * self.unattended
        first = "mend that" if blockers else "do the brief" if self.unattended else _ATTENDED
        articles = load_articles(self.project)
        return Answer(
            item=self.slug,
            state="blocked" if blockers else "working",
            phase=phase.id,
            summary=summary or f"Analyzing {self.slug}.",
            blockers=blockers,
            notes=notes,
            brief=None
            if blockers
            else render_brief(self.project, phase, self.slug, self.title, articles, self.unattended),
            writable=[f"/{ITEMS}/{self.slug}/**"],
            phases=progress,
            next=f"{first}, then run `{command}`",
        )
