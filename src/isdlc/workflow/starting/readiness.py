"""Whether the repository is in a state in which a build can start."""

from isdlc.project import git
from isdlc.project.layout import Project, is_own_document
from isdlc.project.managed import differs_only_by_ours
from isdlc.project.text import some
from isdlc.project.worktrees import checkout_of, prefix_of
from isdlc.workflow.branch import cannot, siblings
from isdlc.workflow.state import State


def starting_point(project: Project, detached_from: str = "") -> tuple[str, str]:
    """The current branch and its commit."""
    root = project.root
    if not checkout_of(root):
        raise cannot("This is not a git repository.", "Run `git init`, and commit your files.")
    git.git(root, "rev-parse", "--git-dir")  # if git will not work here, it says why
    commit = git.commit_of(root, "HEAD")
    if not commit:
        raise cannot("The repository has no commit yet.", "Commit your files first.")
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
    prefix = prefix_of(project.root)
    listing = git.git(project.root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
    paths = (line[3:] for line in git.split(listing))
    dirty = [path for path in paths if not (path.startswith(prefix) and is_own_document(path[len(prefix) :]))]
    dirty = [path for path in dirty if not is_installed(project, path.removeprefix(prefix))]
    if project.top:  # other projects' work, and the shared documents, are not this build's to commit
        theirs = tuple(f"{folder.relative_to(project.top).as_posix()}/" for folder in siblings(project).values())
        dirty = [path for path in dirty if not (path.startswith(theirs) or is_own_document(path))]
    if dirty:
        raise cannot(f"These files have uncommitted changes: {some(dirty)}.", "Commit or stash them first.")


def is_installed(project: Project, path: str) -> bool:
    """Whether all that is uncommitted in a file is what `init` put there."""
    file = project.root / path
    if not (path.endswith((".md", ".gitignore")) and file.is_file() and b"<!-- isdlc:" in (data := file.read_bytes())):
        return False
    committed = git.stored_text(project.root, f"HEAD:./{path}")
    return differs_only_by_ours(data.decode("utf-8", "surrogateescape"), committed)
