"""Finds the build that a person wants to merge or to propose, from any checkout."""

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.resolve import find, find_exact
from isdlc.backlog.slugs import slugify
from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.project.text import some
from isdlc.project.trees import Trees
from isdlc.workflow.branches.finished import Finished, finished_build, finished_builds, merged_into


def slug_of(project: Project, query: str, *, only_looking: bool = False) -> str:
    """The item's folder, and even its line, may be on its branch alone."""
    catalog = Catalog(project)
    item = find_exact(catalog, query)
    if not item:
        for slug, build in finished_builds(project).items():
            if query.strip().casefold() in map(str.casefold, (slug, build.evidence.id, build.evidence.title)):
                return slug
        item = find(catalog, query, only_looking=only_looking)
    linked = item.entry.folder if item and item.entry else None
    return (item and item.slug) or linked or slugify(item.title if item else query)


def require_finished(project: Project, slug: str) -> Finished:
    build = finished_build(project, slug)
    if not build:
        waiting = finished_builds(project)
        fix = f"These are waiting: {', '.join(waiting)}." if waiting else "Run `isdlc status`."
        raise Refusal("ERR-MERGE-001", f'"{slug}" has no finished branch that is still to be merged.', fix)
    evidence = build.evidence
    if base := merged_into(project, build):
        fix = "Nothing is left to do." if base == evidence.base_branch else f"Pull it into {evidence.base_branch}."
        raise Refusal("ERR-MERGE-001", f"{evidence.id} has been merged into {base} already.", fix)
    trees = Trees(project.root)
    if (tree := trees.of_commit(build.tip)) != evidence.tree:
        message = f"The code on {evidence.branch} has changed since it was tested and reviewed."
        if tested := git.commit_of(project.root, evidence.commit):
            message += f" Changed: {some(trees.changes(trees.of_commit(tested), tree)) or 'files beyond this project'}."
        raise Refusal("ERR-MERGE-002", message, f"On that branch, {evidence.how_to_prove_again}.")
    return build
