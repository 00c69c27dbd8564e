"""The `analyze` verb. It keeps its place in meta.json alone, so it runs beside a build and resumes anywhere."""

from typing import NamedTuple

from msgspec.structs import replace

from isdlc.analysis import latest, roundtable
from isdlc.analysis.elaboration import check_elaborations, close_elaborations, elaboration_text, open_elaboration
from isdlc.analysis.progress import make_current, record_pass, standing
from isdlc.analysis.take import take
from isdlc.backlog.meta import IMPACT_PHASE, REQUIREMENTS_PHASE
from isdlc.backlog.store import changing
from isdlc.gates.blocker import Blocker
from isdlc.gates.checks import run_checks
from isdlc.gates.subject import Subject
from isdlc.phases import machine
from isdlc.phases.answer import Answer
from isdlc.phases.briefs import Audience, Matter, render_brief
from isdlc.phases.definition import Phase, load_workflow
from isdlc.phases.gate import check_phase, subject_of
from isdlc.phases.steps import Step, agenda, load_steps
from isdlc.project.constitution import load_articles
from isdlc.project.errors import Refusal
from isdlc.project.layout import ITEMS, Project
from isdlc.project.quoting import shell_word

_AMENDING = "These requirements are being amended. Edit the file in place, and keep the ids of the criteria that stay."


class Opening(NamedTuple):
    audience: Audience = "live"
    add: bool = False
    yes: bool = False
    from_start: bool = False
    accept: bool = False
    amend: bool = False
    depth: str | None = None


class _Submission(NamedTuple):
    """What a worker hands in with a phase. An automatic phase is tried without one."""

    steps: list[Step]
    outputs: list[str]  # the documents that the phase's steps owe


class Analysis:
    """A `Progress` for the phase machine, with the steps of the roundtable inside each phase."""

    is_held = False

    def __init__(self, project: Project, query: str, opening: Opening) -> None:
        self.project = project
        self.audience: Audience = "nobody" if opening.yes else opening.audience
        workflow = load_workflow(project)
        self._workflow = replace(workflow, phases=tuple(phase for phase in workflow.phases if phase.analysis))
        self._steps = load_steps(project)
        codes = ("ERR-RESOLVE-001", "ERR-ANALYZE-001")
        self.slug, item = take(project, query, codes, add=opening.add, yes=opening.yes)
        if item.status == "building":
            fix = "Run `isdlc next` where it is being built, or `isdlc cancel` first."
            raise Refusal("ERR-ANALYZE-008", f"{self.slug} is being built.", fix)
        self.title = item.title
        latest.remember(project, self.slug)
        subject = self._subject()
        self.meta = make_current(
            subject, item.meta, from_start=opening.from_start, accept=opening.accept, yes=opening.yes
        )
        self._notes = subject.attention
        if opening.amend:
            with changing(project, self.slug) as self.meta:
                self.meta.reopen(REQUIREMENTS_PHASE)
        self._checked = subject  # what the last gate looked at
        self._submission: _Submission | None = None
        self._blockers: list[Blocker] = []
        self._find_place()
        self._just_begun = bool(machine.pass_automatic(self)) or opening.amend
        if opening.depth and self.phase:
            with changing(project, self.slug) as self.meta:
                ahead = self._workflow.phases[self._position :]
                self.meta.merge("depth_overrides", **dict.fromkeys((phase.id for phase in ahead), opening.depth))

    @property
    def phase(self) -> Phase | None:
        return next(iter(self._workflow.phases[self._position :]), None)

    @property
    def agenda(self) -> list[Step]:
        return agenda(self._steps, self.phase, self.meta) if self.phase else []

    @property
    def steps_left(self) -> list[Step]:
        """At least the last, for as long as the phase's gate has not passed."""
        done = self.meta.strings("steps_completed")
        return [step for step in self.agenda if step.id not in done] or self.agenda[-1:]

    def choose(self, choice: str | None, feedback: str | None = None) -> Answer:
        """The menu. Before any brief was handed out there is nothing to move on from."""
        if not self.phase or not choice or (self._just_begun and choice != "elaborate"):
            return self.current(feedback)
        if choice != "elaborate":
            return self.advance(skip=choice == "skip")
        if self.steps_left:
            with changing(self.project, self.slug) as self.meta:
                open_elaboration(self.meta, self.steps_left[0])
        return self._answer("", whole=False)

    def current(self, feedback: str | None = None) -> Answer:
        self._just_begun = False
        return self._answer("", feedback=feedback)

    def advance(self, skip: bool = False) -> Answer:
        """Finish the step in hand, and if it is the phase's last, or the rest are skipped, run the gate."""
        if not (phase := self.phase):
            return self.current()
        left = self.steps_left
        finished = [] if skip else left if self.audience == "nobody" else left[:1]
        self._blockers = list(check_elaborations(self._subject(), self.meta))
        if not self._blockers and not skip and len(finished) < len(left):
            self._record_steps(finished)
            return self._answer(f"Step {finished[0].id} is done.", whole=False)
        outputs = [name for step in self.agenda for name in step.outputs if "." in name and not skip]
        self._submission = _Submission(finished, outputs)
        if not self._blockers and machine.advance(self):
            return self._answer(f"{phase.id} passed.")
        return self._answer(f"The gate of {phase.id} did not pass.", self._blockers)

    def run_gate(self, phase: Phase) -> list[Blocker]:
        self._checked = subject = self._subject()
        outputs = self._submission.outputs if self._submission else []
        return check_phase(subject, phase) or run_checks(subject, (), outputs)

    def refuse(self, blockers: list[Blocker]) -> None:
        self._blockers, self._submission = blockers, None

    def clear(self, phase: Phase) -> bool:
        """Debates and approvals belong to builds."""
        return True

    def _record_steps(self, steps: list[Step]) -> None:
        with changing(self.project, self.slug) as self.meta:
            close_elaborations(self.meta)
            done = [*self.meta.strings("steps_completed"), *(step.id for step in steps)]
            self.meta.data["steps_completed"] = list(dict.fromkeys(done))

    def _find_place(self) -> None:
        self._position = len(standing(self._subject(), self.meta, self._workflow.phases))

    def complete(self, phase: Phase) -> None:
        if self._submission:
            self._record_steps(self._submission.steps)
        subject, self._submission = self._checked, None
        self.meta = record_pass(subject, phase)
        self._find_place()
        self._notes += subject.attention
        if phase.derives == "file-digests" and self.meta.text("scope") == "small":
            self._notes.append(f"This is small. To skip architecture and design: isdlc build {self.slug} --light")
        if self._is_amending(phase):
            self._notes.append("The later artifacts predate this amendment. If it reaches them, use --from-start.")

    def _is_amending(self, phase: Phase) -> bool:
        return "requirements" in phase.checks and IMPACT_PHASE in self.meta.phases

    def _subject(self) -> Subject:
        return subject_of(self.project, self.slug, self._workflow)

    def _answer(
        self, summary: str, blockers: list[Blocker] | None = None, whole: bool = True, feedback: str | None = None
    ) -> Answer:
        phase, name = self.phase, shell_word(self.slug)
        notes, self._notes = self._notes, []
        answer = Answer(
            item=self.slug,
            state="done",
            summary=f"{summary} The analysis of {self.slug} is complete and current.".strip(),
            notes=notes,
            phases={one.id: index < self._position for index, one in enumerate(self._workflow.phases)},
            next=f"run `isdlc build {name}`",
        )
        if not phase:
            return answer
        step = None if self.audience == "nobody" else next(iter(self.steps_left), None)
        unattended = " --yes" if self.audience == "nobody" else ""
        command = f"`isdlc analyze {name} --continue --agent none{unattended}`"
        if blockers:
            what_next = f"mend that, then run {command}"
        elif step:
            what_next = (
                f"do the step, sum it up for the user, show the menu and wait. On C run {command}; "
                "on E or S, the same with --elaborate or --skip in place of --continue"
            )
        else:
            what_next = f"do the brief, then run {command}"
        return replace(
            answer,
            state="blocked" if blockers else "working",
            phase=phase.id,
            step=step and step.id,
            summary=summary or f"Analyzing {self.slug}.",
            blockers=blockers or [],
            brief=None if blockers else self._brief(phase, step, whole, feedback),
            writable=[f"/{ITEMS}/{self.slug}/**"],
            next=what_next,
        )

    def _brief(self, phase: Phase, step: Step | None, whole: bool, feedback: str | None) -> str:
        """A worker who has just had the phase's own brief is not given it again."""
        matter = Matter(self.project, self.slug, self.title, load_articles(self.project), self.audience)
        parts = [render_brief(matter, phase, [] if step else self.agenda) if whole or self.audience != "live" else ""]
        if step:
            elaboration = elaboration_text(self.project, self.slug, step, self.meta)
            parts.append(elaboration or roundtable.step_text(self.project, step, self.agenda))
            if self.audience == "live":
                parts.append(f"The menu: {roundtable.MENU}")
        if self._is_amending(phase):
            parts.append(_AMENDING)
        if feedback:
            parts.append(roundtable.feedback_text(feedback))
        return "\n\n".join(filter(None, parts))
