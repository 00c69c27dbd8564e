"""One phase's gate, the same for `analyze`, `build` and `verify`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from isdlc.gates.blocker import Blocker
from isdlc.gates.checks import run_checks
from isdlc.gates.subject import Subject
from isdlc.phases.briefs import placeholders
from isdlc.phases.definition import Phase, Workflow
from isdlc.project.constitution import Article
from isdlc.project.layout import Project

if TYPE_CHECKING:
    from isdlc.gates.work import Work


def subject_of(
    project: Project, slug: str, workflow: Workflow, work: "Work | None" = None, articles: Sequence[Article] = ()
) -> Subject:
    checks = {name for phase in workflow.phases for name in phase.checks}
    return Subject(project, slug, placeholders(project, workflow.phases), work, checks, articles, workflow.documents)


def check_phase(subject: Subject, phase: Phase) -> list[Blocker]:
    return run_checks(subject, phase.checks, phase.produces, phase.run)
