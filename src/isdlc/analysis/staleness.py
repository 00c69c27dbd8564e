"""An analysis is stale when files that it names have changed since."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress

from isdlc.backlog.meta import IMPACT_PHASE, PLANNED, Meta
from isdlc.gates.artifacts.impact import planned
from isdlc.gates.subject import Subject, Unreadable
from isdlc.project import git
from isdlc.project.errors import Choice, Question
from isdlc.project.kinds import is_source
from isdlc.project.layout import Project
from isdlc.project.text import counted, some


def digests(project: Project, paths: Iterable[str]) -> dict[str, str | None]:
    """By content, so that a rebase, a squash or another system's line endings change nothing."""
    return {
        path: hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]
        if (file := project.root / path).is_file()
        else None
        for path in paths
    }


def changed_since_analysis(project: Project, meta: Meta) -> list[str]:
    recorded = meta.table(PLANNED) if IMPACT_PHASE in meta.phases else {}
    return [path for path, digest in digests(project, recorded).items() if digest != recorded[path]]


def changed_files(subject: Subject, meta: Meta) -> list[str]:
    if IMPACT_PHASE not in meta.phases:
        return []
    if meta.table(PLANNED):
        return changed_since_analysis(subject.project, meta)
    # Analyzed by a tool that recorded only the commit.
    commit = _commit(subject.project, meta)
    listing = commit and git.ask(subject.project.root, "diff", "-z", "--name-only", "--relative", commit, "--")
    named: Iterable[str] = ()
    with suppress(Unreadable):
        named = planned(subject)
    return [path for path in git.split(listing or "") if (path in named if named else is_source(path))]


def stale_question(project: Project, slug: str, meta: Meta, changed: list[str]) -> Question:
    commit = _commit(project, meta)
    commits = int((commit and git.ask(project.root, "rev-list", "--count", f"{commit}..HEAD")) or 0)
    since = f" ({counted(commits, 'commit')} ago)" if commits else ""
    return Question(
        "ERR-ANALYZE-004",
        f"Since {slug} was analyzed{since}, these changed: {some(changed)}.",
        "Use --from-start to analyze it again, or --accept if the analysis is still right.",
        [Choice("Analyze it again", "from_start"), Choice("Accept it as still right", "accept")],
    )


def _commit(project: Project, meta: Meta) -> str | None:
    return git.commit_of(project.root, meta.text("codebase_hash") or "unknown")
