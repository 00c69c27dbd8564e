"""A build's branch, and the refs that keep its checkpoints."""

from pathlib import Path

from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.project.monorepo import registered
from isdlc.workflow.build import Build
from isdlc.workflow.state import load_state


def branch_tip(project: Project, branch: str) -> str | None:
    return git.commit_of(project.root, f"refs/heads/{branch}")


def enter_branch(project: Project, build: Build) -> None:
    if git.current_branch(project.root) != build.branch:
        switch(project, build.branch, *([] if branch_tip(project, build.branch) else ["--no-track", "--create"]))


def switch(project: Project, name: str, *options: str) -> None:
    try:
        git.git(project.root, "switch", "--quiet", "--no-overwrite-ignore", *options, name)
    except Refusal as refusal:
        raise cannot(refusal.message, refusal.fix) from None


def leave_siblings_branch(project: Project) -> None:
    """A new build must not start on top of another project's unfinished one."""
    for name, folder in siblings(project).items():
        theirs = load_state(Project(folder, name=name)).active_workflow
        if theirs and theirs.branch == git.current_branch(project.root) != theirs.base_branch:
            switch(project, theirs.base_branch)


def siblings(project: Project) -> dict[str, Path]:
    top = project.top
    return {name: top / path for name, path in registered(top).items() if name != project.name} if top else {}


def require_branch(project: Project, build: Build) -> None:
    current = git.current_branch(project.root) or ""
    if current.partition("/")[0] in siblings(project):
        enter_branch(project, build)  # uncommitted work comes along, and each commit holds one project's files
    elif current != build.branch:
        raise cannot(
            f"{build.item} is being built on {build.branch}, which is not checked out.",
            f"Run `isdlc build {build.item}` to go back to it, or `isdlc cancel`.",
        )


def keep_trees(project: Project, build: Build) -> None:
    """Refs stop git from collecting the trees that a build remembers. Call this before saving it."""
    commands = [
        f"update refs/isdlc/{build.id}/{name} {tree}\n" if tree else f"delete refs/isdlc/{build.id}/{name}\n"
        for name, tree in _remembered_trees(build).items()
    ]
    git.git(project.root, "update-ref", "--stdin", stdin="".join(commands))


def release_trees(project: Project, build: Build) -> None:
    commands = [f"delete refs/isdlc/{build.id}/{name}\n" for name in _remembered_trees(build)]
    git.git(project.root, "update-ref", "--stdin", stdin="".join(commands))


def _remembered_trees(build: Build) -> dict[str, str | None]:
    marks = build.checkpoints
    return {"base": marks.base, "start": marks.start, "red": marks.red, "reviewed": build.reviewed_tree}


def cannot(cause: str, fix: str) -> Refusal:
    return Refusal("ERR-BUILD-005", cause, fix)
