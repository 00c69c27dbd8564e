"""A new build's number, and the name of its branch."""

import re

from isdlc.backlog.catalog import Catalog
from isdlc.project import git
from isdlc.project.layout import Project
from isdlc.workflow.branches.own import branch_tip, cannot
from isdlc.workflow.state import Counters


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
        raise cannot(
            f'"{name}" cannot be a branch.', "Mend build.branch in the config: it takes {kind}, {id} and {slug}."
        )
    if any(branch_tip(project, "/".join(name.split("/")[:end])) for end in range(1, name.count("/") + 2)):
        raise cannot(f"{name} clashes with a branch that exists.", "Rename that branch, or change build.branch.")
    return name
