"""Whether the repository is in a state in which a build can start."""

from pathlib import Path

from isdlc.project import git
from isdlc.project.layout import Project, is_own_document
from isdlc.project.set_up import is_installed
from isdlc.project.text import some
from isdlc.project.uncommitted import read_index, uncommitted
from isdlc.project.worktrees import checkout_of, prefix_of
from isdlc.workflow.branches.own import cannot, siblings
from isdlc.workflow.commit.checkout import half_done
from isdlc.workflow.state import State


def require_head(root: Path) -> str:
    """The commit that is checked out."""
    if not checkout_of(root):
        raise cannot("This is not a git repository.", "Run `git init`, and commit your files.")
    git.git(root, "rev-parse", "--git-dir")  # if git will not work here, it says why
    commit = git.commit_of(root, "HEAD")
    if not commit:
        raise cannot("The repository has no commit yet.", "Commit your files first.")
    return commit


def starting_point(project: Project, detached_from: str = "") -> tuple[str, str]:
    """The current branch and its commit."""
    root = project.root
    commit = require_head(root)
    branch = detached_from or git.current_branch(root)
    if not branch:
        raise cannot("HEAD is detached.", "Switch to the branch that the work should start from.")
    if not git.ask(root, "var", "GIT_COMMITTER_IDENT"):
        raise cannot("git does not know who you are, so it could not commit.", "Set user.name and user.email.")
    return branch, commit


def merge_target(state: State, branch: str, commit: str) -> str:
    """`cancel` leaves the user on its branch. With no commit of its own, that is no place to merge back into."""
    left = {(earlier.branch, earlier.base_commit): earlier.base_branch for earlier in state.cancelled.values()}
    return left.get((branch, commit), branch)


def require_clean(project: Project) -> None:
    root, now = project.root, uncommitted(project.root)
    if blocker := half_done(root, now):
        raise cannot(blocker.message, "Finish it, or abort it, first.")
    dirty = [path for path in now.changed if not (is_own_document(path) or is_installed(root, path))]
    dirty += [path for path in read_index(root).submodules if _has_edits(root / path)]
    dirty = [*(prefix_of(root) + path for path in dict.fromkeys(dirty)), *now.beyond]
    if project.top:  # other projects' work, and the shared documents, are not this build's to commit
        theirs = tuple(f"{folder.relative_to(project.top).as_posix()}/" for folder in siblings(project).values())
        dirty = [path for path in dirty if not (path.startswith(theirs) or is_own_document(path))]
    if dirty:
        fix = "Commit or stash them first, or build beside them with --worktree."
        raise cannot(f"These files have uncommitted changes: {some(dirty)}.", fix)


def _has_edits(submodule: Path) -> bool:
    return (submodule / ".git").exists() and bool(uncommitted(submodule, with_items=True).changed)
