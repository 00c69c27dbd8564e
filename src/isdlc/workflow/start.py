"""The `build` verb: start a build, go on with the running one, or take up a cancelled one."""

from typing import NamedTuple

from msgspec.structs import replace

from isdlc.analysis.progress import make_current, standing
from isdlc.analysis.take import take
from isdlc.backlog.catalog import Catalog
from isdlc.backlog.item import Item
from isdlc.backlog.planning import waiting_on
from isdlc.backlog.resolve import find
from isdlc.backlog.store import changing
from isdlc.gates.requirements import criteria
from isdlc.gates.subject import Subject
from isdlc.gates.tree import Trees
from isdlc.phases.answer import Answer
from isdlc.phases.briefs import placeholders
from isdlc.phases.definition import load_workflow
from isdlc.project.config import Config, load_config
from isdlc.project.constitution import require_articles
from isdlc.project.errors import Refusal
from isdlc.project.files import locked
from isdlc.project.git import current_branch
from isdlc.project.layout import CONFIG, Project
from isdlc.project.text import now
from isdlc.workflow import branch
from isdlc.workflow.advance import run_automatic
from isdlc.workflow.answers import answer_for
from isdlc.workflow.baseline import record_baseline
from isdlc.workflow.build import Build, Strikes
from isdlc.workflow.state import State, load_state, save_state


class Options(NamedTuple):
    light: bool = False
    from_start: bool = False
    accept: bool = False
    add: bool = False
    yes: bool = False
    unattended: bool = False


def start(project: Project, query: str, options: Options) -> Answer:
    articles = require_articles(project)
    with locked(project, "build", wait=2):
        state = load_state(project)
        notes: list[str] = []
        if build := state.active_workflow:
            _require_same_item(project, build, query)
            summary = f"Going on with {build.id}."
            if options.from_start or (options.light and not all(phase.light for phase in build.phases)):
                notes = ["The running build keeps its phases. Run `isdlc cancel` first to change them."]
        else:
            settings = _require_settings(project)
            branch.starting_point(project)
            codes = ("ERR-BUILD-001", "ERR-BUILD-006")
            slug, item = take(project, query, codes, may_add=options.add, yes=options.yes)
            earlier = state.cancelled.pop(slug, None)
            if earlier and branch.branch_tip(project, earlier.branch) and _holds_work(project, earlier):
                build = _take_up(project, earlier, settings, options)
            else:
                build, notes = _begin(project, state, slug, item, settings, options)
            build = replace(build, articles=articles)
            summary = f"Building {build.id} on {build.branch}."
        state.active_workflow = build = replace(build, unattended=options.yes or options.unattended)
        # The state comes first: what follows can be repeated, so a kill anywhere in it loses nothing.
        save_state(project, state)
        branch.enter_branch(project, build)
        branch.keep_tree(project, build, "base", build.checkpoints.base)
        with changing(project, build.item) as meta:
            meta.merge("build", id=build.id, status="building", branch=build.branch)
        build = run_automatic(project, state)
    return answer_for(project, build, summary, brief=True, notes=notes)


def _require_same_item(project: Project, build: Build, query: str) -> None:
    item = None if query == build.item else find(Catalog(project), query)
    if query != build.item and (not item or item.slug != build.item):
        raise Refusal(
            "ERR-BUILD-002",
            f"{build.item} is already being built here, and is at {build.phase.id}.",
            "Finish it (`isdlc next`), or stop it and keep its work (`isdlc cancel`).",
        )


def _require_settings(project: Project) -> Config:
    settings = load_config(project)
    if not settings.all_suites:
        fix = f'Set tests.command in {CONFIG}, such as "python -m pytest -q --junitxml={{junit}}".'
        raise Refusal("ERR-BUILD-004", "There is no test command, so nothing could be proven.", fix)
    return settings


def _begin(
    project: Project, state: State, slug: str, item: Item, settings: Config, options: Options
) -> tuple[Build, list[str]]:
    branch.require_clean(project)
    workflow = load_workflow(project)
    phases = tuple(phase for phase in workflow.phases if phase.light or not options.light)
    subject = Subject(project, slug, placeholders(project, phases))
    meta = make_current(subject, item.meta, from_start=options.from_start, accept=options.accept, yes=options.yes)
    reused = standing(subject, meta, phases)
    checkpoints, notes = record_baseline(project, settings)
    if unmet := waiting_on(Catalog(project), item):
        notes.append(f"It depends on items that are not done: {', '.join(unmet)}.")
    if len(reused) > 1:
        notes.insert(0, f"Reusing the analysis, up to {reused[-1].id}.")
    number = branch.next_number(project, workflow.label, state.counters.next_req_id)
    state.counters.next_req_id = number + 1
    build_id = f"{workflow.label}-{number:04}"
    base_branch, base_commit = branch.starting_point(project)
    build = Build(
        type="feature",
        id=build_id,
        item=slug,
        title=item.title,
        branch=branch.branch_name(workflow.branch, build_id, slug),
        base_branch=base_branch,
        base_commit=base_commit,
        started_at=now(),
        unattended=False,
        phases=phases,
        settings=settings,
        articles=[],
        checkpoints=checkpoints,
        passed={phase.id: now() for phase in reused},
        criteria=dict(criteria(subject)) if any("requirements" in phase.checks for phase in reused) else {},
    )
    return build, subject.attention + notes


def _holds_work(project: Project, earlier: Build) -> bool:
    """If the user has left its branch and that has no commit of its own, there is nothing to go back to."""
    on_it = current_branch(project.root) == earlier.branch
    return on_it or branch.branch_tip(project, earlier.branch) != earlier.base_commit


def _take_up(project: Project, earlier: Build, settings: Config, options: Options) -> Build:
    """Its checkpoints stand, so cancelling is no way round a gate; only the settings are read afresh."""
    if current_branch(project.root) != earlier.branch:
        branch.require_clean(project)
        branch.enter_branch(project, earlier)
    event = "The build was cancelled and taken up again"
    event += " with other settings." if settings != earlier.settings else "."
    phases = tuple(phase for phase in earlier.phases if phase.light or not options.light)
    build = replace(earlier, settings=settings, phases=phases, waiting="", strikes=Strikes())
    if options.from_start:
        with changing(project, build.item) as meta:
            meta.reopen()
        tree = Trees(project.root).snapshot(build.checkpoints.left_alone)
        if build.checkpoints.red:
            event += " It began again from the start, so its tests were frozen anew."
        build = replace(build, passed={}, blockers=[], checkpoints=replace(build.checkpoints, start=tree, red=None))
    return replace(build, history=list(dict.fromkeys([*build.history, event])))
