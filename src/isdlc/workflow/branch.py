"""The repository's side of a build: whether one can start, its number and its branch."""

import re

from isdlc.backlog.catalog import Catalog
from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project, is_own_document
from isdlc.project.managed import differs_only_by_ours
from isdlc.project.text import some
from isdlc.workflow.build import Build


def starting_point(project: Project) -> tuple[str, str]:
    """The current branch and its commit."""
    root = project.root
    git.git(root, "--version")
    if git.ask(root, "rev-parse", "--is-inside-work-tree") != "true":
        raise _cannot("This is not a git repository.", "Run `git init`, and commit your files.")
    commit = git.commit_of(root, "HEAD")
    if not commit:
        raise _cannot("The repository has no commit yet.", "Commit your files first.")
    branch = git.current_branch(root)
    if not branch:
        raise _cannot("HEAD is detached.", "Switch to the branch that the work should start from.")
    if not git.ask(root, "var", "GIT_COMMITTER_IDENT"):
        raise _cannot("git does not know who you are, so it could not commit.", "Set user.name and user.email.")
    return branch, commit


def require_clean(project: Project) -> None:
    prefix = git.git(project.root, "rev-parse", "--show-prefix")
    listing = git.git(project.root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
    paths = (line[3:] for line in git.split(listing))
    dirty = [path for path in paths if not (path.startswith(prefix) and is_own_document(path[len(prefix) :]))]
    dirty = [path for path in dirty if not is_installed(project, path.removeprefix(prefix))]
    if dirty:
        raise _cannot(f"These files have uncommitted changes: {some(dirty)}.", "Commit or stash them first.")


def is_installed(project: Project, path: str) -> bool:
    """Whether all that is uncommitted in a file is what `init` put there."""
    file = project.root / path
    if not (path.endswith((".md", ".gitignore")) and file.is_file() and b"<!-- isdlc:" in (data := file.read_bytes())):
        return False
    committed = git.ask(project.root, "cat-file", "blob", f"HEAD:./{path}")
    return differs_only_by_ours(data.decode("utf-8", "surrogateescape"), committed)


def next_number(project: Project, label: str, counter: int) -> int:
    """Past the counter, and past every number that a branch or an item already has."""
    catalog = Catalog(project)
    refs = git.git(project.root, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes")
    built = (str(catalog.item(slug, None).meta.table("build").get("id")) for slug in catalog.folders)
    used = re.findall(rf"(?m)(?:^|/){re.escape(label)}-(\d{{1,9}})\b", "\n".join([refs, *catalog.folders, *built]))
    return max([counter, *(int(number) + 1 for number in used)])


def branch_name(kind: str, build_id: str, slug: str) -> str:
    readable = re.sub(r"[^A-Za-z0-9]+", "-", re.sub(r"^(?:REQ|BUG)-\d+-", "", slug)).strip("-")
    return f"{kind}/{build_id}-{readable}"


def branch_tip(project: Project, branch: str) -> str | None:
    return git.commit_of(project.root, f"refs/heads/{branch}")


def enter_branch(project: Project, build: Build) -> None:
    if git.current_branch(project.root) != build.branch:
        create = [] if branch_tip(project, build.branch) else ["--no-track", "--create"]
        try:
            git.git(project.root, "switch", "--quiet", *create, build.branch)
        except Refusal as refusal:
            raise _cannot(refusal.message, refusal.fix) from None


def require_branch(project: Project, build: Build) -> None:
    if git.current_branch(project.root) != build.branch:
        raise _cannot(
            f"{build.item} is being built on {build.branch}, which is not checked out.",
            f"Run `isdlc build {build.item}` to go back to it, or `isdlc cancel`.",
        )


def keep_tree(project: Project, build: Build, name: str, tree: str | None) -> None:
    """A ref stops git from collecting a checkpoint. None releases it."""
    ref = f"refs/isdlc/{build.id}/{name}"
    git.git(project.root, "update-ref", *([ref, tree] if tree else ["-d", ref]))


def _cannot(cause: str, fix: str) -> Refusal:
    return Refusal("ERR-BUILD-005", cause, fix)
