"""Start a build, go on with the running one, or take up a cancelled one."""

from msgspec.structs import replace

from isdlc.analysis import latest
from isdlc.analysis.take import take
from isdlc.backlog.catalog import Catalog
from isdlc.backlog.item import Item
from isdlc.backlog.resolve import find_exact, is_reference
from isdlc.backlog.store import changing
from isdlc.phases import machine
from isdlc.phases.answer import Answer
from isdlc.project import git
from isdlc.project.config import require_settings
from isdlc.project.constitution import require_articles
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.trackers.references import parse_reference
from isdlc.workflow.answers import answer_for
from isdlc.workflow.branches import own as branch
from isdlc.workflow.branches.readiness import require_clean, starting_point
from isdlc.workflow.build import Build, Strikes
from isdlc.workflow.new_build import begin
from isdlc.workflow.options import Options
from isdlc.workflow.progress import BuildProgress
from isdlc.workflow.rollback import go_back
from isdlc.workflow.state import State, building, builds_elsewhere, save_state


def start(project: Project, query: str, options: Options) -> Answer:
    articles = require_articles(project)
    with building(project) as state:
        notes: list[str] = []
        if build := state.active_workflow:
            item = None if query == build.item else find_exact(Catalog(project), query)
            require_idle_or(state, item.slug if item else query)
            summary = f"Going on with {build.id}."
            lighter = options.trimmed(build.workflow) != build.workflow
            if options.from_start or lighter or options.workflow not in (None, build.type):
                notes = ["The running build keeps its phases. Run `isdlc cancel` first to change them."]
            build = replace(build, modes=replace(build.modes, supervised=build.modes.supervised or options.supervised))
        else:
            build, notes = _new_or_cancelled(project, state, query, options)
            build = replace(build, articles=articles)
            summary = f"Building {build.id} on {build.branch}."
        state.active_workflow = build = replace(build, unattended=options.yes or options.unattended)
        # The state comes first: what follows can be repeated, so a kill anywhere in it loses nothing.
        save_state(project, state)
        branch.enter_branch(project, build)
        branch.keep_trees(project, build)
        with changing(project, build.item) as meta:
            meta.merge("build", id=build.id, status="building", branch=build.branch)
        latest.forget(project, build.item)
        progress = BuildProgress(project, state)
        machine.pass_automatic(progress)
    return answer_for(project, progress.build, summary, brief=True, notes=[*notes, *progress.notes])


def require_idle_or(state: State, slug: str | None) -> None:
    if (build := state.active_workflow) and build.item != slug:
        raise Refusal(
            "ERR-BUILD-002",
            f"{build.item} is already being built here, and is at {build.phase.id}.",
            "Repeat the command with --worktree to work beside it. "
            "Or finish it (`isdlc next`), or stop it and keep its work (`isdlc cancel`).",
        )


def item_to_build(project: Project, query: str, options: Options) -> tuple[str, Item]:
    """A bug's description is its report, so `fix` adds it without asking."""
    is_report = options.workflow == "fix" and (not is_reference(query) or bool(parse_reference(project, query)))
    codes = ("ERR-BUILD-001", "ERR-BUILD-006")
    return take(project, query, codes, add=options.add, yes=options.yes, is_report=is_report)


def _new_or_cancelled(project: Project, state: State, query: str, options: Options) -> tuple[Build, list[str]]:
    require_settings(project)
    starting_point(project, options.base_branch)
    slug, item = item_to_build(project, query, options)
    if there := next((root for root, build in builds_elsewhere(project).items() if build.item == slug), None):
        raise Refusal("ERR-BUILD-002", f"{slug} is already being built in {there}.", "Go on with it there.")
    earlier = state.cancelled.pop(slug, None)
    if earlier and options.workflow in (None, earlier.type) and _holds_work(project, earlier):
        return _take_up(project, earlier, options), []
    if earlier and earlier.has_own_branch and _is_unmoved(project, earlier):
        if git.current_branch(project.root) == earlier.branch:
            branch.switch(project, earlier.base_branch)
        git.ask(project.root, "branch", "--delete", earlier.branch)  # ours, and with no commit of its own
    return begin(project, state, slug, item, options)


def _holds_work(project: Project, earlier: Build) -> bool:
    """If the user has left its branch and that has no commit of its own, there is nothing to go back to."""
    on_it = git.current_branch(project.root) == earlier.branch
    return on_it or bool(branch.branch_tip(project, earlier.branch) and not _is_unmoved(project, earlier))


def _is_unmoved(project: Project, earlier: Build) -> bool:
    return branch.branch_tip(project, earlier.branch) == earlier.base_commit


def _take_up(project: Project, earlier: Build, options: Options) -> Build:
    """Its checkpoints and supervision stand, so cancelling is no way round a gate. The settings are read afresh."""
    if git.current_branch(project.root) != earlier.branch:
        require_clean(project)
        branch.enter_branch(project, earlier)
    settings = require_settings(project)
    how = "" if settings == earlier.settings else " with other settings"
    event = f"The build was cancelled and taken up again{how}."
    modes = options.modes(settings)
    build = replace(
        earlier,
        settings=settings,
        workflow=options.trimmed(earlier.workflow),
        modes=replace(modes, supervised=modes.supervised or (earlier.modes.supervised and not options.by_person)),
        waiting="",
        awaiting="",
        strikes=Strikes(),
        history=list(dict.fromkeys([*earlier.history, event])),
    )
    return go_back(project, build, build.phases[0], options.by_person) if options.from_start else build
