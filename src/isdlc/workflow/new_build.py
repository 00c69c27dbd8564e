"""A new build, and everything that it freezes."""

import re

from isdlc.analysis.progress import make_current, standing
from isdlc.backlog.catalog import Catalog
from isdlc.backlog.item import Item
from isdlc.backlog.planning import waiting_on
from isdlc.gates.artifacts.requirements import texts_of
from isdlc.phases.definition import load_workflow
from isdlc.phases.gate import subject_of
from isdlc.project import git
from isdlc.project.config import require_settings
from isdlc.project.errors import Choice, Question
from isdlc.project.layout import Project
from isdlc.project.text import now
from isdlc.workflow.branches import own as branch
from isdlc.workflow.branches.finished import evidence_at
from isdlc.workflow.branches.origin import earlier_origin, finished_here, new_origin
from isdlc.workflow.branches.readiness import require_clean
from isdlc.workflow.build import Build
from isdlc.workflow.options import Options
from isdlc.workflow.state import State

_BUG_WORDS = r"(?i)(?<![\w-])(?:fix(?:es)?|bugs?|broken|errors?|crash(?:es)?|regressions?)(?![\w-])"
_KEEP_THE_WORK = (
    "This item was finished once, so its code exists and its tests may pass today; the gate tries them on the base's "
    "code. Leave the code alone in this phase. Keep the tests and documents, and add only what they lack."
)


def looks_like_a_bug(item: Item) -> bool:
    return item.meta.table("ticket").get("type") == "bug" or bool(re.search(_BUG_WORDS, item.title))


def begin(project: Project, state: State, slug: str, item: Item, options: Options) -> tuple[Build, list[str]]:
    settings, earlier = require_settings(project), finished_here(project, slug)
    kind = options.workflow or (earlier.type if earlier else "feature")
    workflow = options.trimmed(load_workflow(project, kind))
    if earlier and earlier.type == kind:
        workflow = earlier.trimmed(workflow)
    subject = subject_of(project, slug, workflow)
    if not (options.workflow or earlier) and looks_like_a_bug(item):
        _suggest_fix(slug, options)
        subject.note(f"This looks like a bug. For the shorter fix workflow: `isdlc cancel`, then `isdlc fix {slug}`.")
    branch.leave_siblings_branch(project)
    require_clean(project)
    reused = []
    if any(phase.analysis for phase in workflow.phases):
        accept = options.accept or bool(earlier)  # its own work has changed the files that it planned
        meta = make_current(subject, item.meta, from_start=options.from_start, accept=accept, yes=options.yes)
        reused = standing(subject, meta, workflow.phases)
    if earlier:
        origin = earlier_origin(project, settings, workflow, earlier)
    else:
        origin = new_origin(project, state, slug, settings, workflow, options)
    notes = origin.notes
    if unmet := waiting_on(Catalog(project), item):
        notes.append(f"It depends on items that are not done: {', '.join(unmet)}.")
    if len(reused) > 1:
        notes.insert(0, f"Reusing the analysis, up to {reused[-1].id}.")
    build = Build(
        type=kind,
        id=origin.id,
        item=slug,
        title=item.title,
        branch=origin.branch,
        base_branch=origin.base_branch,
        base_commit=origin.base_commit,
        start_commit=git.git(project.root, "rev-parse", "HEAD"),
        started_at=now(),
        modes=options.modes(settings),
        workflow=workflow,
        settings=settings,
        checkpoints=origin.checkpoints,
        passed={phase.id: now() for phase in reused},
        reused=[phase.id for phase in reused],
        criteria=texts_of(subject) if any("requirements" in phase.checks for phase in reused) else {},
        history=["It was finished once and reopened; the tests were frozen anew."]
        if earlier
        else _waived_before(project, slug),
        guidance=_KEEP_THE_WORK if earlier else "",
    )
    return build, subject.attention + notes


def _waived_before(project: Project, slug: str) -> list[str]:
    """The new report replaces that of a build which has been merged, and must not hide what was waived then."""
    earlier = evidence_at(project, slug, "HEAD")
    return [f"In the earlier build {earlier.id}: {waiver}" for waiver in earlier.waivers] if earlier else []


def _suggest_fix(slug: str, options: Options) -> None:
    if options.may_ask and not options.yes:
        raise Question(
            "ERR-BUILD-011",
            f"{slug} looks like a bug.",
            "Use --workflow fix, or --workflow feature.",
            [Choice("Use the fix workflow", "workflow", "fix"), Choice("Build it as a feature", "workflow", "feature")],
        )
