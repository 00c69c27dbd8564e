"""Finds the change to judge: the working tree, against the commit where it left its base."""

import re
from pathlib import Path
from typing import NamedTuple

from isdlc.gates.private import why_private
from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.kinds import is_source
from isdlc.project.layout import Project, is_own_document
from isdlc.project.trees import Trees
from isdlc.project.uncommitted import read_index, uncommitted
from isdlc.proof.lending import is_environment
from isdlc.runners.files import is_by_product
from isdlc.workflow.branches.readiness import require_head
from isdlc.workflow.branches.upstream import fork_point

_USUAL_NAMES = ("main", "master", "trunk", "develop")
_MOST_NEW_FILES = 20_000


class Base(NamedTuple):
    name: str
    commit: str  # where the change left it
    tip: str  # its newest commit, whose settings count


def find_base(project: Project, ref: str | None) -> Base:
    root = project.root
    head = require_head(root)
    if ref:
        tip = git.commit_of(root, ref) or git.commit_of(root, f"origin/{ref}")
        if not tip:
            raise _cannot(f"This clone has no {ref}.", "Fetch it, or give another --base.")
        return Base(ref, _shared(git.ask(root, "merge-base", head, tip), ref), tip)
    default = _default_branch(root)
    if default == git.current_branch(root):
        return Base("HEAD", head, head)
    commit = _shared(fork_point(project, default), default)
    tips = (git.commit_of(root, name) for name in (*git.remote_copies(root, default), f"refs/heads/{default}"))
    return Base(default, commit, next(tip for tip in tips if tip and git.is_ancestor(root, commit, tip)))


def _shared(commit: str | None, name: str) -> str:
    if not commit:
        fix = "If the clone is shallow, run `git fetch --unshallow`. Otherwise give another --base."
        raise _cannot(f"HEAD shares no history with {name} in this clone.", fix)
    return commit


def _default_branch(root: Path) -> str:
    for remote_head in git.remote_copies(root, "HEAD"):
        if target := git.ask(root, "symbolic-ref", "--quiet", remote_head):
            return target.split("/", 3)[3]
    for name in filter(None, [*_USUAL_NAMES, git.ask(root, "config", "init.defaultBranch")]):
        if git.commit_of(root, f"refs/heads/{name}") or git.remote_copies(root, name):
            return name
    # A clone of one branch has a remote, and there that branch is not the default for being alone.
    branches = git.git(root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads", "refs/remotes").splitlines()
    if branches != [git.current_branch(root)]:
        raise _cannot(
            "This clone does not show which branch is the default.", "Give --base, after fetching that branch."
        )
    return branches[0]


def working_tree(root: Path) -> str:
    """With uncommitted edits and new files, in submodules too. Secrets and very large files are kept out of git."""
    trees, now = Trees(root), uncommitted(root)
    if now.conflicted:
        raise _cannot(f"A merge is half done, with conflicts in {now.conflicted[0]}.", "Resolve them first.")
    environments = tuple(f"{folder.name}/" for folder in root.iterdir() if is_environment(folder))
    new = [
        path for path in now.untracked if not (is_by_product(path) or path.startswith(environments) or path[-1] == "/")
    ]
    if len(new) > _MOST_NEW_FILES:
        raise _cannot(
            f"There are {len(new)} untracked files, over the limit of {_MOST_NEW_FILES}.", "Have git ignore them."
        )
    new = [path for path in new if is_source(path) or not why_private(root, path, True, str)]
    tree = trees.snapshot(now, {path for path in (*now.changed, *new) if not is_own_document(path)})
    submodules = [path for path in read_index(root).submodules if (root / path / ".git").exists()]
    edited = {path: commit for path in submodules if (commit := _commit_of_edits(root / path))}
    return trees.with_entries(tree, [f"160000 {commit}\t{trees.prefix}{path}" for path, commit in edited.items()])


def _commit_of_edits(submodule: Path) -> str | None:
    """A commit that no branch has, since a tree can hold a submodule only as a commit."""
    tree = working_tree(submodule)
    if tree == Trees(submodule).of_commit("HEAD"):
        return None
    identity = ("-c", "user.name=isdlc", "-c", "user.email=")
    return git.git(submodule, *identity, "commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", "Uncommitted edits", tree)


def stated_reason(root: Path, base: str) -> str:
    """What the change's commits say in their `Expectation-changed:` lines."""
    messages = git.git(root, "log", "--reverse", "--format=%B", "--no-show-signature", f"{base}..HEAD", "--")
    reasons = re.findall(r"(?im)^[ \t]*expectations?-changed:[ \t]*(\S.*(?:\n[ \t]+\S.*)*)", messages)
    return "; ".join(dict.fromkeys(" ".join(reason.split()) for reason in reasons if reason.strip() != "WHY"))


def _cannot(cause: str, fix: str) -> Refusal:
    return Refusal("no-change", cause, fix)
