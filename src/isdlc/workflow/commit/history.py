"""Commits made on the branch during the build. A push sends all that they hold, so they are held to the same rule."""

from collections.abc import Iterator

from isdlc.gates.blocker import WAIVE, Blocker
from isdlc.gates.private import PRIVATE, files_in_commits, needs_a_person, private_in_commits
from isdlc.project import git
from isdlc.project.layout import BACKLOG, ITEMS, Project, is_own_document, is_set_up
from isdlc.workflow.build import Build
from isdlc.workflow.commit.backlog import differs_only_by_item
from isdlc.workflow.commit.selection import COMMITTED, NOT_WRITTEN_BY_ANYONE, SET_UP, UNNAMED, Selection


def own_commits(build: Build) -> list[str]:
    """As revisions for `git log`."""
    return ["HEAD", *(f"^{commit}" for commit in (build.base_commit, build.start_commit) if commit)]


def check_history(project: Project, build: Build, selection: Selection) -> Iterator[Blocker]:
    paths = files_in_commits(project.root, own_commits(build)) if build.has_own_branch else {}
    if not paths:
        return
    private = private_in_commits(project.root, own_commits(build))
    way_back = (
        f"`git reset --soft {_last_good_commit(project, build)[:12]}` takes the branch's commits back and keeps "
        "every file; isdlc then commits only the work."
    )
    for path in paths:
        if build.checkpoints.waives(PRIVATE, path):
            continue
        if path in private:
            yield needs_a_person(path, f"{private[path]}, and a commit on this branch has it", way_back)
        elif why := _why_not_ours(project, build, selection, path):
            naming = f"If it is part of the work, {selection.record.how_to_name}. If not, " if why == UNNAMED else ""
            message = f"A commit on this branch has {path}, although {why}."
            yield Blocker(COMMITTED, message, f"{naming}{way_back} {WAIVE}", path)


def _why_not_ours(project: Project, build: Build, selection: Selection, path: str) -> str | None:
    """The set-up and the leavings of tools harm nobody in the history, and the last commit drops them."""
    if path == BACKLOG:
        is_ours = differs_only_by_item(project, build.item, _last_good_commit(project, build), "HEAD")
        return None if is_ours else "its other changes are not this item's"
    if path.startswith(selection.record.folder):
        is_ours = selection.record.is_document(path) or bool(git.ask(project.root, "ls-tree", build.base_commit, path))
        return None if is_ours else UNNAMED
    if is_own_document(path) and not is_set_up(path):
        return f"it belongs to another item, {path.removeprefix(f'{ITEMS}/').partition('/')[0]}"
    why = selection.excluded.get(path)
    return None if why in (NOT_WRITTEN_BY_ANYONE, SET_UP) else why


def _last_good_commit(project: Project, build: Build) -> str:
    """Where the build began, or the base's newer commit if that has been merged in since."""
    began = build.start_commit or build.base_commit
    return began if git.is_ancestor(project.root, build.base_commit, began) else build.base_commit
