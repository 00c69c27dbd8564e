"""Where a project is, and where our files are in it."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

BACKLOG = "BACKLOG.md"
ITEMS = "docs/requirements"
CONSTITUTION = "docs/isdlc/constitution.md"
OVERVIEW = "docs/isdlc/project.md"
HOME = ".isdlc"
CONFIG = f"{HOME}/config.toml"
STATE = f"{HOME}/state.json"
CACHE = f"{HOME}/cache"
RUNS = f"{CACHE}/runs"  # the stored results of test runs
SET_UP = (f"{HOME}/", "docs/isdlc/")
LOCAL_SETTINGS = ".claude/settings.local.json"

# In an item's folder.
META = "meta.json"
DRAFT = "draft.md"
REQUIREMENTS = "requirements-spec.md"
IMPACT = "impact-analysis.md"
STRATEGY = "test-strategy.md"
REVIEW = "code-review-report.md"
EVIDENCE = "evidence.json"
REPORT = "report.md"
NEW_FILES = "new-files.md"


class Project(NamedTuple):
    root: Path
    tell: Callable[[str], None] = lambda _activity: None  # says what slow work is under way
    name: str = ""  # in a monorepo
    top: Path | None = None  # the monorepo's root

    def item_dir(self, slug: str) -> Path:
        return self.root / ITEMS / slug

    def cache(self) -> Path:
        """The cache folder, which ignores itself so that it is safe before `init`."""
        folder = self.root / CACHE
        ignore = folder / ".gitignore"
        if not ignore.exists() or not ignore.stat().st_size:
            folder.mkdir(parents=True, exist_ok=True)
            ignore.write_text("*\n", encoding="utf-8")
        return folder


def find_root(start: Path) -> Path:
    """The nearest folder that is set up, else one with a backlog, else the repository, else `start`."""
    candidates = []
    fallback = start
    for folder in (start, *start.parents):
        candidates.append(folder)
        if (folder / ".git").exists():
            fallback = folder
            break
    for sign in (CONFIG, BACKLOG):
        for folder in candidates:
            if (folder / sign).exists():
                return folder
    return fallback


def is_own_document(path: str) -> bool:
    """Whether a path from the root is ours, and so no part of the code under test."""
    if path.startswith(f"{ITEMS}/"):
        return path.count("/") > 2
    return path == BACKLOG or is_set_up(path)


def is_set_up(path: str) -> bool:
    """Whether it is one of the files that hold the project's settings and rules."""
    return path.startswith(SET_UP)
