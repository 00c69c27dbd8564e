"""Finds the branch on which an item was built, from any checkout."""

from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.resolve import find
from isdlc.gates.trees.tree import Trees
from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.layout import EVIDENCE, ITEMS, REPORT, Project
from isdlc.workflow.finishing.evidence import Evidence


class Finished(NamedTuple):
    evidence: Evidence
    tip: str

    def report(self, project: Project) -> str:
        return git.stored_text(project.root, f"{self.tip}:./{ITEMS}/{self.evidence.item}/{REPORT}") or ""


def finished_builds(project: Project) -> dict[str, Finished]:
    """By item, those whose branch is not yet in its base."""
    found = {}
    branches = git.git(project.root, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads")
    for tip, branch in map(str.split, branches.splitlines()):
        evidence = _built_on(project, branch, tip)
        if evidence and not _is_in(project, evidence.base_branch, tip):
            base = _base_today(project, evidence)
            if base == evidence.base_branch or not _is_in(project, base, tip):
                found[evidence.item] = Finished(replace(evidence, base_branch=base), tip)
    return found


def _built_on(project: Project, branch: str, commit: str) -> Evidence | None:
    """The last build up to the commit, if the branch is that build's."""
    pattern = f":(glob){ITEMS}/*/{EVIDENCE}"
    last = git.git(project.root, "log", "-z", "-1", "--format=", "--name-only", "--relative", commit, "--", pattern)
    for path in git.split(last):
        with suppress(msgspec.DecodeError):
            text = git.stored_text(project.root, f"{commit}:./{path}") or ""
            if (evidence := msgspec.json.decode(text, type=Evidence)).branch == branch:
                return evidence
    return None


def _base_today(project: Project, evidence: Evidence) -> str:
    """A build that began on another build's branch follows that one, once it has been merged."""
    start = git.commit_of(project.root, evidence.base_commit)
    below = _built_on(project, evidence.base_branch, start) if start else None
    if start and below and below.branch != below.base_branch and below.base_commit != evidence.base_commit:
        base = _base_today(project, below)
        if _is_in(project, base, start):
            return base
    return evidence.base_branch


def _is_in(project: Project, branch: str, commit: str) -> bool:
    return git.is_ancestor(project.root, commit, f"refs/heads/{branch}")


def require_finished(project: Project, query: str) -> Finished:
    builds = finished_builds(project)
    item = None if query in builds else find(Catalog(project), query)
    by_id = next((slug for slug, build in builds.items() if build.evidence.id == query.upper()), query)
    build = builds.get(item.slug or "" if item else by_id)
    if not build:
        fix = f"These are waiting: {', '.join(builds)}." if builds else "Run `isdlc status`."
        raise Refusal("ERR-MERGE-001", f'"{query}" has no finished branch that is still to be merged.', fix)
    if Trees(project.root).of_commit(build.tip) != build.evidence.tree:
        message = f"The code on {build.evidence.branch} has changed since it was tested and reviewed."
        raise Refusal("ERR-MERGE-002", message, "Reopen the item there and build it again, or merge it yourself.")
    return build
