"""When the base branch is merged in or rebased onto midway, its changes are not the build's."""

from msgspec.structs import replace

from isdlc.gates.trees.tree import Trees
from isdlc.project import git
from isdlc.project.layout import Project
from isdlc.workflow.build import Build


def fork_point(project: Project, base: str) -> str | None:
    """The newest commit of the base that HEAD holds. People merge `origin/main` while their own `main` lags."""
    own, remote = (
        git.ask(project.root, "merge-base", "HEAD", f"refs/{at}/{base}") for at in ("heads", "remotes/origin")
    )
    return remote if not own or (remote and remote != own and git.is_ancestor(project.root, own, remote)) else own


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
    return replace(build, base_commit=joined, checkpoints=marks, history=[*build.history, event])
