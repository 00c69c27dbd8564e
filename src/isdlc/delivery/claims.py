"""Claims on items, held as refs on the team's remote."""

import secrets
import socket

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.resolve import resolve
from isdlc.backlog.slugs import slugify
from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project

_CLAIMS = "refs/isdlc/claims/"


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
        raise Refusal("ERR-CLAIM-001", f"{name} is claimed already.", fix) from None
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
