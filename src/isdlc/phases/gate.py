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
    project: Project,
    slug: str,
    workflow: Workflow,
    work: "Work | None" = None,
    articles: Sequence[Article] = (),
    briefs_from: Project | None = None,
) -> Subject:
    checks = {name for phase in workflow.phases for name in phase.checks}
    return Subject(
        project, slug, placeholders(briefs_from or project, workflow.phases), work, checks, articles, workflow.documents
    )


def check_phase(subject: Subject, phase: Phase) -> list[Blocker]:
    checks = list(phase.checks)
    if "green" in checks and not subject.has("rules"):  # a workflow of the user's own must not drop the constitution
        checks.append("rules")
    return run_checks(subject, checks, phase.produces, phase.run)
