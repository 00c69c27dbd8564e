"""The scan: the ranked files, those around them, the size of the job, and who else plans to touch them."""

import os
import re
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Literal, NamedTuple

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.meta import PLANNED
from isdlc.project.errors import Refusal
from isdlc.project.files import locked
from isdlc.project.layout import Project
from isdlc.scan.history import History, load_history
from isdlc.scan.index import CodeIndex
from isdlc.scan.kinds import is_test_like
from isdlc.scan.neighbours import importers, tests_for
from isdlc.scan.ranking import Match, rank
from isdlc.scan.signals import Request

Scope = Literal["small", "medium", "large"]
_LIKELY = 0.25  # of the best file's score
_SHOWN = 5


class Survey(NamedTuple):
    files: list[Match]
    importers: list[str]
    tests: list[str]
    changes_with: list[str]
    scope: Scope
    overlaps: list[str]


def survey(project: Project, text: str, top: int = 10, slug: str | None = None) -> Survey:
    if not text.strip():
        raise Refusal("ERR-SCAN-001", "There is nothing to look for.", 'Describe the change: isdlc scan "TEXT"')
    with ExitStack() as stack:
        if os.access(project.root, os.W_OK):
            stack.enter_context(locked(project, "index", wait=None))
            cache = project.cache()
        else:
            cache = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        index = CodeIndex(project.root, cache / "index")
        history = load_history(project.root, cache / "history.msgpack")
        files = rank(index, history, text, max(top, 10))
        likely = [m.path for m in files if m.score >= _LIKELY * files[0].score and not is_test_like(m.path)][:3]
        users, tests, companions = _around(index, history, likely, text)
    return Survey(files[:top], users, tests, companions, _scope(text), overlaps(project, likely, slug))


def _around(index: CodeIndex, history: History, likely: list[str], text: str) -> tuple[list[str], ...]:
    users = [user for path in likely for user in importers(index, path)]
    tests = tests_for(index, likely, users, Request(text))
    shares = {other: share for path in likely for other, share in history.companions(path).items() if share >= 0.25}
    groups = (
        [path for path in users if not is_test_like(path)],
        tests,
        [path for path in sorted(shares, key=lambda path: -shares[path]) if path in index.entries],
    )
    return tuple([path for path in dict.fromkeys(group) if path not in likely][:_SHOWN] for group in groups)


def _scope(text: str) -> Scope:
    """By how much is asked. A long traceback or listing asks for no more than a short one."""
    prose = re.sub(r"(?ms)^(?:> )?```.*?^(?:> )?```|^(?:> )?(?: {4}|\t|>>>).*?$|<!--.*?-->", "", text[:20_000])
    asks = (
        len(re.findall(r"(?m)^[> ]*(?:[-*+]|\d+[.)]) ", prose)) + len(re.findall(r"(?i);|\b(?:and|also)\b", prose)) / 3
    )
    sweeping = re.search(r"(?i)\b(?:migrat\w+|rewrit\w+|redesign\w*|everywhere|across (?:all|the)|throughout)\b", prose)
    size = asks + len(prose.split()) / 80 + 3 * bool(sweeping)
    return "small" if size < 3 else "medium" if size < 9 else "large"


def scope_of_plan(files: int, so_far: str | None) -> Scope:
    """A plan can raise the scope and never lowers it, since a hard change may touch few files."""
    return "large" if files >= 20 or so_far == "large" else "medium" if files > 5 or so_far == "medium" else "small"


def overlaps(project: Project, paths: list[str], slug: str | None) -> list[str]:
    catalog = Catalog(project)
    started = [
        catalog.item(*pair) for pair in catalog.pairs if not pair[1] or pair[1].status in ("partial", "analyzed")
    ]
    return [
        f"{item.slug} also plans to change {', '.join(shared)}."
        for item in started
        if item.slug != slug
        and item.status != "done"
        and (shared := [p for p in paths if p in item.meta.table(PLANNED)])
    ]
