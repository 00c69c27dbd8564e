"""Finds the branch on which an item was built, from any checkout."""

from typing import NamedTuple

import msgspec

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.resolve import find
from isdlc.gates.tree import Trees
from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.layout import ITEMS, Project
from isdlc.workflow.evidence import FILE, Evidence


class Finished(NamedTuple):
    evidence: Evidence
    tip: str


def finished_builds(project: Project) -> dict[str, Finished]:
    """By item, those whose branch is not yet in its base."""
    found = {}
    for line in git.git(
        project.root, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads"
    ).splitlines():
        tip, branch = line.split()
        last = git.git(
            project.root,
            "log",
            "-z",
            "-1",
            "--format=",
            "--name-only",
            "--relative",
            tip,
            "--",
            f":(glob){ITEMS}/*/{FILE}",
        )
        for path in git.split(last):
            try:
                evidence = msgspec.json.decode(
                    git.ask(project.root, "cat-file", "blob", f"{tip}:./{path}") or "", type=Evidence
                )
            except msgspec.DecodeError:
                continue
            if evidence.branch == branch and not git.is_ancestor(
                project.root, tip, f"refs/heads/{evidence.base_branch}"
            ):
                found[evidence.item] = Finished(evidence, tip)
    return found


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
