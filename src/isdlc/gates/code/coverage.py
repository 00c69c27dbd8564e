"""Phase 16: the changed lines of source are covered, by a Cobertura or LCOV report."""

import re
from collections.abc import Iterator

from isdlc.gates.blocker import Blocker
from isdlc.gates.reports.coverage import Hits, read_coverage
from isdlc.gates.subject import Subject
from isdlc.gates.work import Work
from isdlc.project.text import some
from isdlc.scan.kinds import is_source


def check(subject: Subject) -> Iterator[Blocker]:
    work = subject.code
    subject.measured["coverage"] = "not measured"
    if not work.settings.has_coverage:
        return
    hits = hits_of(work, work.tree)
    if not hits:
        message = "The test command wrote no Cobertura or LCOV report at {coverage}."
        yield Blocker("coverage-failing", message, "Mend the coverage tool's settings.", "coverage")
        return
    ran: dict[str, bool] = {}
    for path, lines in added_lines(work.trees.patch(work.checkpoints.base, work.tree, "-U0")).items():
        if is_source(path) and not work.is_test(path):
            known = hits.get(path) or next((hits[name] for name in hits if _same_file(name, path)), None)
            if known is None:
                subject.note(f"The coverage report leaves out {path}.")
            ran |= {f"{path}:{line}": known[line] for line in lines if known and line in known}
    percent = 100 * sum(ran.values()) / len(ran) if ran else 100
    subject.measured["coverage"] = f"{sum(ran.values())} of {len(ran)} changed lines"
    if percent < (minimum := work.settings.checks.coverage):
        missed = some((place for place, covered in ran.items() if not covered), 20)
        message = f"Tests cover {percent:.0f}% of the changed lines, under {minimum:g}%. Never run: {missed}."
        yield Blocker("coverage-failing", message, "Test those lines.", "coverage")


def hits_of(work: Work, tree: str) -> Hits:
    work.run(tree)
    reports = sorted(work.ledger.folder.glob(f"{work.result_path(tree).stem}.*.coverage"))
    return {file: lines for report in reports for file, lines in read_coverage(report).items()}


def source_hits(work: Work, tree: str) -> Hits:
    return {file: lines for file, lines in hits_of(work, tree).items() if not work.is_test(file)}


def _same_file(reported: str, path: str) -> bool:
    return reported.endswith(f"/{path}") or path.endswith(f"/{reported}")


def added_lines(patch: str) -> dict[str, list[int]]:
    added: dict[str, list[int]] = {}
    for part in re.split(r"(?m)^diff --git ", patch):
        if name := re.search(r"(?m)^\+\+\+ b/(.*?)\t?$", part):
            hunks = re.findall(r"(?m)^@@ \S+ \+(\d+)(?:,(\d+))? @@", part)
            added[name[1]] = [int(start) + n for start, count in hunks for n in range(int(count or 1))]
    return added
