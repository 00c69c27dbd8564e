"""Finds the branch on which an item was built, from any checkout."""

from typing import NamedTuple

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.resolve import find
from isdlc.gates.trees.tree import Trees
from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.layout import ITEMS, REPORT, Project
from isdlc.workflow.finishing.branches import built_on, if_unmerged, last_built_on
from isdlc.workflow.finishing.evidence import Evidence


class Finished(NamedTuple):
    evidence: Evidence
    tip: str

    def report(self, project: Project) -> str:
        return git.stored_text(project.root, f"{self.tip}:./{ITEMS}/{self.evidence.item}/{REPORT}") or ""


def finished_builds(project: Project) -> dict[str, Finished]:
    """By item, those whose branch is not yet in its base."""
    return {
        evidence.item: Finished(evidence, tip)
        for tip, branch in _branches(project)
        if (evidence := if_unmerged(project, last_built_on(project, branch, tip), tip))
    }


def require_finished(project: Project, query: str) -> Finished:
    builds = finished_builds(project)
    item = None if query in builds else find(Catalog(project), query)
    by_id = next((slug for slug, build in builds.items() if build.evidence.id == query.upper()), query)
    slug = item.slug or "" if item else by_id
    build = builds.get(slug) or _beneath_later_evidence(project, slug)
    if not build:
        fix = f"These are waiting: {', '.join(builds)}." if builds else "Run `isdlc status`."
        raise Refusal("ERR-MERGE-001", f'"{query}" has no finished branch that is still to be merged.', fix)
    if Trees(project.root).of_commit(build.tip) != build.evidence.tree:
        message = f"The code on {build.evidence.branch} has changed since it was tested and reviewed."
        raise Refusal("ERR-MERGE-002", message, f"On that branch, {build.evidence.how_to_prove_again}.")
    return build


def _beneath_later_evidence(project: Project, slug: str) -> Finished | None:
    """Once the base has been merged into its branch, other items' evidence can be newer than its own."""
    for tip, branch in _branches(project):
        if evidence := if_unmerged(project, built_on(project, slug, branch, tip), tip):
            return Finished(evidence, tip)
    return None


def _branches(project: Project) -> list[list[str]]:
    """Each one's tip and name."""
    listing = git.git(project.root, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads")
    return [line.split() for line in listing.splitlines()]
