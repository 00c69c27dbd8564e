"""When the base branch is merged in or rebased onto midway, its changes are not the build's."""

from msgspec.structs import replace

from isdlc.project import git
from isdlc.project.layout import Project
from isdlc.project.trees import Trees
from isdlc.workflow.build import Build


def fork_point(project: Project, base: str, commit: str = "HEAD") -> str | None:
    """The newest commit of the base that this one holds. People merge `origin/main` while their own `main` lags."""
    newest = None
    for ref in (f"refs/heads/{base}", *git.remote_copies(project.root, base)):
        joined = git.ask(project.root, "merge-base", commit, ref)
        if joined and joined != newest and (not newest or git.is_ancestor(project.root, newest, joined)):
            newest = joined
    return newest


def follow_upstream(project: Project, build: Build) -> Build:
    """The build, with its checkpoints moved onto the newer base."""
    if not build.has_own_branch:
        return build
    joined = fork_point(project, build.base_branch)
    if not joined or joined == build.base_commit or git.is_ancestor(project.root, joined, build.base_commit):
        return build
    trees, marks = Trees(project.root), build.checkpoints
    upstream = trees.of_commit(joined)
    theirs = trees.changes(trees.of_commit(build.base_commit), upstream)

    def moved(tree: str) -> str:
        both = theirs.keys() & trees.changes(marks.base, tree).keys()
        return trees.restore(trees.restore(tree, upstream, theirs.keys() - both), trees.of_commit("HEAD"), both)

    event = f"{build.base_branch} was merged in midway, so the baseline moved to {joined[:12]}."
    marks = replace(marks, base=moved(marks.base), start=moved(marks.start), red=marks.red and moved(marks.red))
    reviewed = build.reviewed_tree
    if reviewed:  # a file that both sides changed stays as it was reviewed, so that its merge is reviewed too
        reviewed = trees.restore(
            reviewed, upstream, theirs.keys() - trees.changes(build.checkpoints.base, reviewed).keys()
        )
    return replace(
        build, base_commit=joined, checkpoints=marks, reviewed_tree=reviewed, history=[*build.history, event]
    )
