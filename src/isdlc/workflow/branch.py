"""The repository's side of a build: whether one can start, its number and its branch."""

import re
from pathlib import Path

from isdlc.backlog.catalog import Catalog
from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project, is_own_document
from isdlc.project.managed import differs_only_by_ours
from isdlc.project.monorepo import registered
from isdlc.project.text import some
from isdlc.project.worktrees import checkout_of
from isdlc.workflow.build import Build
from isdlc.workflow.state import Counters, load_state


def starting_point(project: Project, detached_from: str = "") -> tuple[str, str]:
    """The current branch and its commit."""
    root = project.root
    if not checkout_of(root):
        raise _cannot("This is not a git repository.", "Run `git init`, and commit your files.")
    git.git(root, "rev-parse", "--git-dir")  # if git will not work here, it says why
    commit = git.commit_of(root, "HEAD")
    if not commit:
        raise _cannot("The repository has no commit yet.", "Commit your files first.")
    branch = detached_from or git.current_branch(root)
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
    if project.top:  # other projects' work, and the shared documents, are not this build's to commit
        theirs = tuple(f"{folder.relative_to(project.top).as_posix()}/" for folder in _siblings(project).values())
        dirty = [path for path in dirty if not (path.startswith(theirs) or is_own_document(path))]
    if dirty:
        raise _cannot(f"These files have uncommitted changes: {some(dirty)}.", "Commit or stash them first.")


def is_installed(project: Project, path: str) -> bool:
    """Whether all that is uncommitted in a file is what `init` put there."""
    file = project.root / path
    if not (path.endswith((".md", ".gitignore")) and file.is_file() and b"<!-- isdlc:" in (data := file.read_bytes())):
        return False
    committed = git.stored_text(project.root, f"HEAD:./{path}")
    return differs_only_by_ours(data.decode("utf-8", "surrogateescape"), committed)


def take_id(project: Project, label: str, counters: Counters) -> str:
    """Past the counter, and past every number that a branch or an item already has."""
    catalog, counter = Catalog(project), f"next_{label.lower()}_id"
    refs = git.git(project.root, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes", "refs/isdlc")
    built = (str(meta.table("build").get("id")) for meta in catalog.metas().values())
    used = re.findall(rf"(?m)(?:^|/){label}-(\d{{1,9}})\b", "\n".join([refs, *catalog.folders, *built]))
    number = max([getattr(counters, counter, 1), *(int(number) + 1 for number in used)])
    # The ref is made only if it is not there, so builds that start together in worktrees get different numbers.
    while git.ask(project.root, "update-ref", ref := f"refs/isdlc/{label}-{number:04}/base", "HEAD", "") is None:
        git.git(project.root, "rev-parse", "--verify", ref)
        number += 1
    if hasattr(counters, counter):
        setattr(counters, counter, number + 1)
    return f"{label}-{number:04}"


def new_branch_name(project: Project, template: str, kind: str, build_id: str, slug: str) -> str:
    readable = re.sub(r"[^A-Za-z0-9]+", "-", re.sub(r"^(?:REQ|BUG)-\d+-", "", slug)).strip("-")
    parts = {"kind": kind, "id": build_id, "slug": readable}
    name = (project.name and f"{project.name}/") + re.sub(r"\{(kind|id|slug)\}", lambda key: parts[key[1]], template)
    if "{" in name or name[0] == "-" or git.ask(project.root, "check-ref-format", f"refs/heads/{name}") is None:
        raise _cannot(
            f'"{name}" cannot be a branch.', "Mend build.branch in the config: it takes {kind}, {id} and {slug}."
        )
    if any(branch_tip(project, "/".join(name.split("/")[:end])) for end in range(1, name.count("/") + 2)):
        raise _cannot(f"{name} clashes with a branch that exists.", "Rename that branch, or change build.branch.")
    return name


def branch_tip(project: Project, branch: str) -> str | None:
    return git.commit_of(project.root, f"refs/heads/{branch}")


def enter_branch(project: Project, build: Build) -> None:
    if git.current_branch(project.root) != build.branch:
        switch(project, build.branch, *([] if branch_tip(project, build.branch) else ["--no-track", "--create"]))


def switch(project: Project, name: str, *options: str) -> None:
    try:
        git.git(project.root, "switch", "--quiet", *options, name)
    except Refusal as refusal:
        raise _cannot(refusal.message, refusal.fix) from None


def leave_siblings_branch(project: Project) -> None:
    """A new build must not start on top of another project's unfinished one."""
    for name, folder in _siblings(project).items():
        theirs = load_state(Project(folder, name=name)).active_workflow
        if theirs and theirs.branch == git.current_branch(project.root) != theirs.base_branch:
            switch(project, theirs.base_branch)


def _siblings(project: Project) -> dict[str, Path]:
    top = project.top
    return {name: top / path for name, path in registered(top).items() if name != project.name} if top else {}


def require_branch(project: Project, build: Build) -> None:
    current = git.current_branch(project.root) or ""
    if current.partition("/")[0] in _siblings(project):
        enter_branch(project, build)  # uncommitted work comes along, and each commit holds one project's files
    elif current != build.branch:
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
