"""What the evidence committed on a branch says of that branch and its base."""

from contextlib import suppress

import msgspec
from msgspec.structs import replace

from isdlc.project import git
from isdlc.project.layout import EVIDENCE, ITEMS, Project
from isdlc.workflow.finishing.evidence import Evidence


def last_built_on(project: Project, branch: str, commit: str) -> Evidence | None:
    """The last build up to the commit, if the branch is that build's."""
    pattern = f":(glob){ITEMS}/*/{EVIDENCE}"
    last = git.git(project.root, "log", "-z", "-1", "--format=", "--name-only", "--relative", commit, "--", pattern)
    return next(filter(None, (built_on(project, path.split("/")[2], branch, commit) for path in git.split(last))), None)


def built_on(project: Project, slug: str, branch: str, commit: str) -> Evidence | None:
    with suppress(msgspec.DecodeError):
        text = git.stored_text(project.root, f"{commit}:./{ITEMS}/{slug}/{EVIDENCE}") or ""
        if (evidence := msgspec.json.decode(text, type=Evidence)).branch == branch:
            return evidence
    return None


def if_unmerged(project: Project, evidence: Evidence | None, tip: str) -> Evidence | None:
    """The evidence, naming the base that it is to be merged into today."""
    if not evidence or _is_in(project, evidence.base_branch, tip):
        return None
    base = _base_today(project, evidence)
    return (
        replace(evidence, base_branch=base) if base == evidence.base_branch or not _is_in(project, base, tip) else None
    )


def _base_today(project: Project, evidence: Evidence) -> str:
    """A build that began on another build's branch follows that one, once it has been merged."""
    start = git.commit_of(project.root, evidence.base_commit)
    below = last_built_on(project, evidence.base_branch, start) if start else None
    if start and below and below.has_own_branch and below.base_commit != evidence.base_commit:
        base = _base_today(project, below)
        if _is_in(project, base, start):
            return base
    return evidence.base_branch


def _is_in(project: Project, branch: str, commit: str) -> bool:
    return git.is_ancestor(project.root, commit, f"refs/heads/{branch}")
