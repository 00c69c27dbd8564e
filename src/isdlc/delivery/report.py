"""An item's report: from this checkout, or else from the branch on which it waits to be merged."""

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.resolve import find, not_found
from isdlc.project.errors import Refusal
from isdlc.project.files import read_text
from isdlc.project.layout import REPORT, Project
from isdlc.project.worktrees import checkout_of


def read_report(project: Project, query: str) -> str:
    catalog = Catalog(project)
    item = find(catalog, query, only_looking=True)
    if item and item.slug and (path := project.item_dir(item.slug) / REPORT).exists():
        return read_text(path)
    from isdlc.delivery.finished import slug_of
    from isdlc.workflow.branches.finished import finished_build

    if checkout_of(project.root) and (build := finished_build(project, slug_of(project, query, only_looking=True))):
        return build.report(project)
    if not item:
        raise not_found(catalog, query, "ERR-RESOLVE-001")
    raise Refusal("ERR-ITEM-004", f"{item.name} has no report.", "Build it, or fetch the branch that it was built on.")
