"""The tests must pass on what is committed, without the files that stay behind on this disk."""

from collections.abc import Iterator
from posixpath import basename, splitext

from isdlc.gates.blocker import WAIVE, Blocker
from isdlc.gates.runs.results import Run
from isdlc.gates.subject import Subject
from isdlc.gates.work import Work
from isdlc.project.by_products import is_by_product
from isdlc.project.secrets import has_secret_name
from isdlc.project.text import some
from isdlc.scan.kinds import is_source

UNCOMMITTED = "work-uncommitted"


def explain_failure(subject: Subject) -> Blocker | None:
    """For a run that went badly in a copy, which is where it runs when files are left out: are they the cause?

    If the copy itself is the cause, the checkout's result takes the place of the copy's.
    """
    work = subject.code
    bare, here = work.run(work.tree), work.run_with_left_out(in_copy=False)
    if not _does_better(here, bare):
        return None
    if needing := _does_better(work.run_with_left_out(in_copy=True), bare):
        message = f"{some(needing, 3)} would fail in a fresh clone, for want of one of these: {some(work.left_out)}."
        return Blocker(UNCOMMITTED, message, f"For each that is part of the work, {subject.how_to_name}.")
    work.adopt(here)
    return None


def _does_better(one: Run, other: Run) -> list[str]:
    """The tests that get further in one run than in the other."""
    if one.fault or other.fault:
        return [] if one.fault else ["The suite"]
    loads = [file for file in other.unloaded if file not in one.unloaded]
    passes = [test for test, outcome in one.tests.items() if outcome == "passed" != other.tests.get(test)]
    return [*loads, *passes]


def check_borrowed(subject: Subject, current: Run) -> Iterator[Blocker]:
    """Every run is lent the ignored files and the user's untracked ones, so the work could lean on those unseen."""
    work = subject.code
    if not (suspects := _suspects(work)):
        return
    if not _does_better(current, bare := work.run(work.tree, in_copy=True, without=suspects)):
        return
    broken = [test for test in _does_better(work.run(work.tree, in_copy=True), bare) if test not in current.flaky]
    if broken:
        yield Blocker(
            UNCOMMITTED,
            f"{some(broken, 3)} would fail in a fresh clone: git ignores or leaves out {some(suspects)}.",
            f"For each that is part of the work, {subject.how_to_name}, and have git no longer ignore it. {WAIVE}",
            some(suspects),
        )


def _suspects(work: Work) -> list[str]:
    """Source that was written during the build, and any other file of the user's that the change speaks of."""
    marks = work.checkpoints
    candidates = [
        path
        for path in set(work.outside) - set(marks.ignored) - set(work.left_out)
        if not (is_by_product(path) or path.endswith("target/")) and (work.project.root / path).exists()
    ]
    if not candidates:
        return []
    words = work.trees.added_words(marks.base, work.tree)
    suspects = []
    for path in sorted(candidates):
        is_code = path.endswith("/") or is_source(path)
        name = basename(path.rstrip("/"))
        is_mentioned = (
            splitext(name)[0] in words if is_code else set(name.split(".")) <= words and not has_secret_name(path)
        )
        if is_mentioned or (is_code and (work.project.root / path).stat().st_mtime > marks.started_at):
            suspects.append(path)
    return suspects
