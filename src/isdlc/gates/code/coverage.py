"""Phase 16: the changed lines of source are covered, by a Cobertura or LCOV report."""

from collections.abc import Iterator

from isdlc.gates.blocker import Blocker
from isdlc.gates.subject import Subject
from isdlc.gates.work import Work
from isdlc.project.kinds import is_source
from isdlc.project.text import some
from isdlc.proof.tool_settings import COVERAGE, changed_settings
from isdlc.runners.coverage import Hits


def check(subject: Subject) -> Iterator[Blocker]:
    work = subject.code
    subject.measured["coverage"] = "not measured"
    if not work.settings.has_coverage:
        return
    settings = changed_settings(work, COVERAGE)
    frozen = f", with {some(settings)} as it was before the build" if settings else ""
    hits = work.run(tree_to_measure(work)).coverage
    if not hits:
        message = f"The test command wrote no Cobertura or LCOV report at {{coverage}}{frozen}."
        yield Blocker("coverage-failing", message, "Mend the coverage tool's settings.", "coverage")
        return
    ran: dict[str, bool] = {}
    for path, lines in work.trees.added_lines(work.base, work.head).items():
        if not is_source(path) or path in work.test_files:
            continue
        if path not in hits:
            subject.note(f"The coverage report leaves out {path}.")
        ran |= {f"{path}:{line}": hits[path][line] for line in lines if line in hits.get(path, ())}
    percent = 100 * sum(ran.values()) / len(ran) if ran else 100
    subject.measured["coverage"] = f"{sum(ran.values())} of {len(ran)} changed lines"
    if percent < (minimum := work.settings.checks.coverage):
        missed = some((place for place, covered in ran.items() if not covered), 20)
        message = f"Tests cover {percent:.0f}% of the changed lines, under {minimum:g}%{frozen}. Never run: {missed}."
        yield Blocker("coverage-failing", message, "Test those lines.", "coverage")


def tree_to_measure(work: Work) -> str:
    """The work, with the coverage settings of its base."""
    return work.trees.restore(work.head, work.base, changed_settings(work, COVERAGE))


def source_hits(work: Work, tree: str) -> Hits:
    return {file: lines for file, lines in work.run(tree).coverage.items() if file not in work.test_files}
