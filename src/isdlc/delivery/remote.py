"""What goes to the team's remote: claims on items, and pull requests."""

import secrets
import socket

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.resolve import resolve
from isdlc.backlog.slugs import slugify
from isdlc.delivery.finished import require_finished
from isdlc.project import git
from isdlc.project.config import load_config
from isdlc.project.errors import Refusal
from isdlc.project.layout import ITEMS, REPORT, Project

_CLAIMS = "refs/isdlc/claims/"
TAKEN = "ERR-CLAIM-001"


def claims(project: Project) -> list[str]:
    return [
        line.partition(_CLAIMS)[2] for line in git.git(project.root, "ls-remote", "origin", f"{_CLAIMS}*").splitlines()
    ]


def claim(project: Project, query: str) -> str:
    """The remote creates a ref only if it is not there, so of any number of claimants one wins."""
    name = _name(project, query)
    empty = git.git(project.root, "mktree")
    # Unique, or a second claimant's push of the same commit would be "up to date" and succeed.
    token = git.git(
        project.root, "commit-tree", empty, "-m", f"Claimed on {socket.gethostname()} {secrets.token_hex(8)}"
    )
    try:
        _push(project, f"--force-with-lease={_CLAIMS}{name}:", "origin", f"{token}:{_CLAIMS}{name}")
    except Refusal:
        if name not in claims(project):
            raise
        fix = f"If its runner has died, run `isdlc claim --release {name}`."
        raise Refusal(TAKEN, f"{name} is claimed already.", fix) from None
    return name


def release(project: Project, query: str) -> str:
    held = claims(project)
    name = query if query in held else _name(project, query)
    if name in held:
        _push(project, "origin", f":{_CLAIMS}{name}")
    return name


def _name(project: Project, query: str) -> str:
    item = resolve(Catalog(project), query)
    return "/".join(filter(None, [project.name, slugify(item.title) if not item.slug else item.slug]))


def _push(project: Project, *arguments: str) -> None:
    git.git(project.root, "push", "--quiet", "--no-verify", *arguments)


def open_pull_request(project: Project, query: str) -> str:
    """Push the item's branch, and return the address of its pull request."""
    from isdlc.trackers.github import GitHubIssues

    evidence, tip = require_finished(project, query)
    github = GitHubIssues(project, load_config(project).github, patience=90)
    github.require_repository()
    body = git.stored_text(project.root, f"{tip}:./{ITEMS}/{evidence.item}/{REPORT}") or ""
    project.tell("pushing")
    git.git(project.root, "push", "--quiet", "origin", f"refs/heads/{evidence.branch}")
    return github.pull_request(evidence.branch, evidence.base_branch, f"{evidence.title} ({evidence.id})", body)
