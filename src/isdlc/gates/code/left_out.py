"""The tests must pass on what is committed, without the files that stay behind on this disk."""

from collections.abc import Iterator
from posixpath import basename, splitext

from isdlc.gates.blocker import WAIVE, Blocker
from isdlc.gates.subject import Subject
from isdlc.gates.work import Work
from isdlc.project.kinds import is_source
from isdlc.project.secrets import has_secret_name
from isdlc.project.text import some
from isdlc.project.uncommitted import ignored
from isdlc.proof.model import Setting
from isdlc.runners.files import is_by_product
from isdlc.runners.results import Run

UNCOMMITTED = "work-uncommitted"


def explain_failure(subject: Subject) -> Blocker | None:
    """For a run that went badly in a copy, which is where it runs when files are left out: are they the cause?

    If the copy itself is the cause, the checkout's result takes the place of the copy's.
    """
    work = subject.code
    executor = work.executor
    bare, here = work.run(work.head), executor.run_with_left_out(work.head, in_copy=False)
    if not _does_better(here, bare):
        return None
    if needing := _does_better(executor.run_with_left_out(work.head, in_copy=True), bare):
        wanting = some(executor.checkout.left_out)
        message = f"{some(needing, 3)} would fail in a fresh clone, for want of one of these: {wanting}."
        return Blocker(UNCOMMITTED, message, f"For each that is part of the work, {subject.how_to_name}.")
    executor.adopt(here)
    return None


def _does_better(one: Run, other: Run) -> list[str]:
    """The tests that get further in one run than in the other."""
    if one.fault or other.fault:
        return [] if one.fault else ["The suite"]
    loads = [file for file in other.load_errors if file not in one.load_errors]
    passes = [str(result.test) for result in one.tests if result.outcome == "passed" != other.outcome(result.test)]
    return [*loads, *passes]


def check_borrowed(subject: Subject) -> Iterator[Blocker]:
    """Every run is lent the ignored files and the user's untracked ones, so the work could lean on those unseen."""
    work = subject.code
    if not (suspects := _suspects(work)):
        return
    bare = work.executor.run(work.head, None, Setting(in_copy=True, withheld=tuple(suspects)))
    if not (worse := _does_better(work.run(work.head), bare)):
        return
    with_them = work.executor.run(work.head, None, Setting(in_copy=True))
    if broken := [test for test in _does_better(with_them, bare) if test in worse]:
        yield Blocker(
            UNCOMMITTED,
            f"{some(broken, 3)} would fail in a fresh clone: git ignores or leaves out {some(suspects)}.",
            f"For each that is part of the work, {subject.how_to_name}, and have git no longer ignore it. {WAIVE}",
            some(suspects),
        )


def _suspects(work: Work) -> list[str]:
    """Source that was written during the build, and any other file of the user's that the change speaks of."""
    marks = work.checkpoints
    lent = {*ignored(work.project.root), *marks.left_alone}
    candidates = [
        path
        for path in lent - set(marks.ignored) - set(work.executor.checkout.left_out)
        if not (is_by_product(path) or path.endswith("target/")) and (work.project.root / path).exists()
    ]
    if not candidates:
        return []
    words = work.trees.added_words(marks.base, work.head)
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
