"""The checks that belong to one workflow each: a bug's cause and reproduction, new coverage, an upgrade."""

import re
from collections.abc import Iterator

from isdlc.backlog.meta import Meta, read_meta
from isdlc.gates.artifacts.citations import CITATION
from isdlc.gates.artifacts.markdown import sections
from isdlc.gates.artifacts.strategy import read_strategy
from isdlc.gates.blocker import WAIVE, Blocker
from isdlc.gates.code.coverage import source_hits
from isdlc.gates.code.red import red_run, state_of
from isdlc.gates.subject import Subject
from isdlc.project.layout import IMPACT
from isdlc.scan.kinds import is_manifest
from isdlc.scan.stack.dependency import installed_version


def check_cause(subject: Subject) -> Iterator[Blocker]:
    said = " ".join(block.text for _, body in sections(subject.blocks(IMPACT), "cause") for block in body)
    if not re.search(CITATION, said):
        yield subject.malformed(IMPACT, "cites no line as the cause", "Under `## Root cause`, cite `path:line`.")


def check_reproduced(subject: Subject) -> Iterator[Blocker]:
    """A test that does not load has shown nothing about the bug."""
    work = subject.code
    if not any(state_of(work, red_run(work, name), name) == "failed" for name in read_strategy(subject).named):
        fix = f"Have it use only what exists today, so that it runs and fails on the bug. {WAIVE}"
        yield Blocker("not-reproduced", "No named test was seen to run and fail.", fix, "the bug")


def check_coverage_gain(subject: Subject) -> Iterator[Blocker]:
    work = subject.code
    if not any(
        outcome == "passed" and test not in work.baseline.tests for test, outcome in work.run(work.tree).tests.items()
    ):
        yield Blocker("no-new-tests", "No new test passes.", "Add tests for the lines in uncovered.md.")
        return
    before, after = (source_hits(work, tree) for tree in (work.checkpoints.base, work.tree))
    # Only lines that were measured before count, or widening the measurement would pass for new coverage.
    was, now = (
        sum(hits.get(file, {}).get(line, False) for file, lines in before.items() for line in lines)
        for hits in (before, after)
    )
    subject.measured["coverage"] = f"{now} lines of source, up from {was}"
    if now <= was:
        message = f"The tests run {now} lines of source, and ran {was} before."
        yield Blocker("coverage-failing", message, "Test the lines in uncovered.md.")


def check_upgraded(subject: Subject) -> Iterator[Blocker]:
    work = subject.code
    target = (read_meta(subject.folder) or Meta({})).table("upgrade")
    name, before = str(target.get("name")), target.get("installed")
    if not any(map(is_manifest, work.changes_since(work.checkpoints.base))):
        yield Blocker("not-upgraded", "No manifest or lock file has changed.", f"Declare the new version of {name}.")
    elif before and installed_version(subject.project.root, name) == before:
        message = f"{name} {before} is still what is installed, so the tests would prove nothing."
        yield Blocker("not-upgraded", message, f"Install the new version. {WAIVE}", name)
