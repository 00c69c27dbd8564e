"""A new build, and everything that it freezes."""

import re

from isdlc.analysis.progress import make_current, standing
from isdlc.backlog.catalog import Catalog
from isdlc.backlog.item import Item
from isdlc.backlog.planning import waiting_on
from isdlc.gates.artifacts.requirements import criteria
from isdlc.phases.definition import load_workflow
from isdlc.phases.gate import subject_of
from isdlc.project.config import Building, require_settings
from isdlc.project.errors import Choice, Question
from isdlc.project.layout import Project
from isdlc.project.text import now
from isdlc.workflow import branch
from isdlc.workflow.build import Build
from isdlc.workflow.starting.baseline import record_baseline
from isdlc.workflow.starting.naming import new_branch_name, take_id
from isdlc.workflow.starting.options import Options
from isdlc.workflow.starting.readiness import merge_target, require_clean, starting_point
from isdlc.workflow.state import State

_BUG_WORDS = r"(?i)(?<![\w-])(?:fix(?:es)?|bugs?|broken|errors?|crash(?:es)?|regressions?)(?![\w-])"


def looks_like_a_bug(item: Item) -> bool:
    return item.meta.table("ticket").get("type") == "bug" or bool(re.search(_BUG_WORDS, item.title))


def begin(project: Project, state: State, slug: str, item: Item, options: Options) -> tuple[Build, list[str]]:
    settings, kind = require_settings(project), options.workflow or "feature"
    workflow = options.trimmed(load_workflow(project, kind))
    subject = subject_of(project, slug, workflow)
    if not options.workflow and looks_like_a_bug(item):
        _suggest_fix(slug, options)
        subject.note(f"This looks like a bug. For the shorter fix workflow: `isdlc cancel`, then `isdlc fix {slug}`.")
    branch.leave_siblings_branch(project)
    require_clean(project)
    reused = []
    if any(phase.analysis for phase in workflow.phases):
        meta = make_current(subject, item.meta, from_start=options.from_start, accept=options.accept, yes=options.yes)
        reused = standing(subject, meta, workflow.phases)
    base_branch, base_commit = starting_point(project, options.base_branch)
    template = "" if options.current_branch else settings.build.branch
    if options.base_branch:
        template = settings.build.branch or Building().branch
    if template:
        new_branch_name(project, template, workflow.branch, "ID", slug)  # refuse before the long part
    checkpoints, notes = record_baseline(project, settings)
    build_id = take_id(project, workflow.label, state.counters)
    name = new_branch_name(project, template, workflow.branch, build_id, slug) if template else base_branch
    if template:
        base_branch = merge_target(state, base_branch, base_commit)
    if unmet := waiting_on(Catalog(project), item):
        notes.append(f"It depends on items that are not done: {', '.join(unmet)}.")
    if len(reused) > 1:
        notes.insert(0, f"Reusing the analysis, up to {reused[-1].id}.")
    build = Build(
        type=kind,
        id=build_id,
        item=slug,
        title=item.title,
        branch=name,
        base_branch=base_branch,
        base_commit=base_commit,
        started_at=now(),
        modes=options.modes(settings),
        workflow=workflow,
        settings=settings,
        checkpoints=checkpoints,
        passed={phase.id: now() for phase in reused},
        reused=[phase.id for phase in reused],
        criteria=dict(criteria(subject)) if any("requirements" in phase.checks for phase in reused) else {},
    )
    return build, subject.attention + notes


def _suggest_fix(slug: str, options: Options) -> None:
    if options.may_ask and not options.yes:
        raise Question(
            "ERR-BUILD-011",
            f"{slug} looks like a bug.",
            "Use --workflow fix, or --workflow feature.",
            [Choice("Use the fix workflow", "workflow", "fix"), Choice("Build it as a feature", "workflow", "feature")],
        )
