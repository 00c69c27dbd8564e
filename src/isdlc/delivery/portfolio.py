"""Every item of every project and worktree, with what is waiting on a person."""

import os
from contextlib import suppress
from typing import NamedTuple

from isdlc.analysis.staleness import changed_since_analysis
from isdlc.backlog.catalog import Catalog
from isdlc.backlog.item import Item
from isdlc.backlog.meta import PLANNED, read_meta
from isdlc.project.errors import Refusal
from isdlc.project.layout import BACKLOG, ITEMS, META, STATE, Project
from isdlc.project.monorepo import REGISTRY, find_project, registered
from isdlc.project.quoting import shell_word
from isdlc.project.stamps import stamp
from isdlc.project.text import some
from isdlc.project.worktrees import same_project_elsewhere
from isdlc.workflow.build import Build
from isdlc.workflow.state import load_state


class Standing(NamedTuple):
    """An item, seen from the checkout in which it has come furthest."""

    key: str
    item: Item
    place: Project
    build: Build | None


class Errand(NamedTuple):
    """Something that waits on a person."""

    key: str
    kind: str
    reason: str
    command: str


class Portfolio:
    def __init__(self, here: Project) -> None:
        top = here.top or here.root
        self.projects = [find_project(top, name) for name in registered(top)]
        if not self.projects or (top / BACKLOG).exists():
            self.projects.insert(0, Project(top))
        self.items: dict[str, Standing] = {}
        self.errands: list[Errand] = []
        self.problems: list[str] = []
        self._top = top
        self._watched: set[str] = set()
        for project in self.projects:
            try:
                self._read(project)
            except Refusal as refusal:
                self.problems.append(refusal.in_full)

    def stamp(self) -> int:
        """Changes whenever anything that this was read from does."""
        paths = [str(self._top / REGISTRY), *self._watched]
        for project in self.projects:
            paths += [str(root / STATE) for root in (project.root, *same_project_elsewhere(project.root))]
            paths.append(str(project.root / BACKLOG))
            with suppress(OSError):
                folder = str(project.root / ITEMS)
                paths += [f"{folder}/{name}/{META}" for name in os.listdir(folder)]
        return hash(tuple(map(stamp, paths)))

    def _read(self, project: Project) -> None:
        builds: dict[str, tuple[Project, Build]] = {}
        finished: dict[str, Project] = {}
        for root in (*same_project_elsewhere(project.root), project.root):
            place = project._replace(root=root)
            try:
                state = load_state(place)
            except Refusal as refusal:
                self.problems.append(refusal.in_full)
                continue
            builds |= {state.active_workflow.item: (place, state.active_workflow)} if state.active_workflow else {}
            finished |= {state.last_finished: place} if state.last_finished and root != project.root else {}
        items = Catalog(project).items()
        known = {item.slug for item in items}
        items += [Catalog(place).of(slug) for slug, (place, _) in builds.items() if slug not in known]
        for number, item in enumerate(items):
            key = "/".join(filter(None, [project.name, item.slug or f"line-{number + 1}"]))
            key += f"~{number}" if key in self.items else ""  # two lines may share a folder
            place, build = builds.get(item.slug or "", (project, None))
            if item.slug in finished and item.status != "done" and not build:
                place = finished[item.slug]
                self.errands.append(
                    Errand(key, "merge", "It is built and reviewed.", _command(project, f"merge {item.slug}"))
                )
            if place.root != project.root and item.slug:
                item = Item(item.slug, item.entry, read_meta(place.item_dir(item.slug)) or item.meta)
            self.items[key] = Standing(key, item, place, build)
            self.problems += [item.broken.message] if item.broken else []
            self._note_errands(self.items[key], project)

    def _note_errands(self, standing: Standing, project: Project) -> None:
        key, item, place, build = standing
        elsewhere = f"cd {shell_word(str(place.root))} && " if place.root != project.root else ""
        if build and build.waiting:
            kind = "approval" if build.awaiting else "breaker"
            self.errands.append(Errand(key, kind, build.waiting, elsewhere + _command(project, "approve")))
        elif PLANNED in item.meta.data and item.status in ("partial", "analyzed"):
            self._watched |= {f"{project.root}/{path}" for path in item.meta.table(PLANNED)}
            if changed := changed_since_analysis(project, item.meta):
                reason = f"Changed since its analysis: {some(changed, 3)}."
                self.errands.append(Errand(key, "stale", reason, _command(project, f"analyze {shell_word(item.name)}")))


def _command(project: Project, words: str) -> str:
    return f"isdlc {project.name and f'--project {project.name} '}{words}"
