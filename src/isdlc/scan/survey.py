"""The scan: the ranked files, those around them, the size of the job, and who else plans to touch them."""

import os
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from isdlc.backlog.planning import overlaps
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.project.locks import locked
from isdlc.scan.files import is_test_like
from isdlc.scan.scope import Scope, scope_of_request
from isdlc.scan.search.history import History, load_history
from isdlc.scan.search.index import CodeIndex
from isdlc.scan.search.neighbours import importers, tests_for
from isdlc.scan.search.ranking import Match, rank
from isdlc.scan.search.request import Request

_LIKELY = 0.25  # of the best file's score
_SHOWN = 5


class Survey(NamedTuple):
    files: list[Match]
    importers: list[str]
    tests: list[str]
    changes_with: list[str]
    scope: Scope
    overlaps: list[str]

    def around(self) -> dict[str, list[str]]:
        """The files near the likeliest ones, under the labels that they are shown by."""
        groups = {"Imported by": self.importers, "Tests": self.tests, "Changes with": self.changes_with}
        return {label: paths for label, paths in groups.items() if paths}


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
    return Survey(files[:top], users, tests, companions, scope_of_request(text), overlaps(project, likely, slug))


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
