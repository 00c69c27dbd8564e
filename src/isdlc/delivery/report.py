"""An item's report: from this checkout, or else from the branch on which it waits to be merged."""

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.resolve import resolve
from isdlc.project.errors import Refusal
from isdlc.project.files import read_text
from isdlc.project.layout import REPORT, Project
from isdlc.project.worktrees import checkout_of


def read_report(project: Project, query: str) -> str:
    item = resolve(Catalog(project), query)
    if item.slug and (path := project.item_dir(item.slug) / REPORT).exists():
        return read_text(path)
    from isdlc.delivery.finished import finished_builds

    if checkout_of(project.root) and (build := finished_builds(project).get(item.slug or "")):
        return build.report(project)
    raise Refusal("ERR-ITEM-004", f"{item.name} has no report.", "Build it, or fetch the branch that it was built on.")
