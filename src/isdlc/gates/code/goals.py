"""The checks that belong to one workflow each: a bug's cause and reproduction, new coverage, an upgrade."""

import re
from collections.abc import Iterator

from isdlc.backlog.meta import Meta, read_meta
from isdlc.gates.artifacts.citations import CITATION
from isdlc.gates.artifacts.markdown import sections
from isdlc.gates.blocker import WAIVE, Blocker
from isdlc.gates.code.coverage import source_hits, tree_to_measure
from isdlc.gates.code.tests import proof_of_tests
from isdlc.gates.subject import Subject
from isdlc.project.kinds import is_manifest
from isdlc.project.layout import IMPACT
from isdlc.scan.stack.dependency import installed_version


def check_cause(subject: Subject) -> Iterator[Blocker]:
    said = " ".join(block.text for _, body in sections(subject.blocks(IMPACT), "cause") for block in body)
    if not re.search(CITATION, said):
        yield subject.malformed(IMPACT, "cites no line as the cause", "Under `## Root cause`, cite `path:line`.")


def check_reproduced(subject: Subject) -> Iterator[Blocker]:
    """A test that does not load has shown nothing about the bug."""
    if not any(seen.ran_red for seen in proof_of_tests(subject).named.values()):
        fix = f"Have it use only what exists today, so that it runs and fails on the bug. {WAIVE}"
        yield Blocker("not-reproduced", "No named test was seen to run and fail.", fix, "the bug")


def check_coverage_gain(subject: Subject) -> Iterator[Blocker]:
    work = subject.code
    old_tests = work.run(work.base).results
    if not any(result.outcome == "passed" and result.test not in old_tests for result in work.run(work.head).tests):
        yield Blocker("no-new-tests", "No new test passes.", "Add tests for the lines in uncovered.md.")
        return
    before, after = (source_hits(work, tree) for tree in (work.base, tree_to_measure(work)))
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
    if not any(map(is_manifest, work.changes)):
        yield Blocker("not-upgraded", "No manifest or lock file has changed.", f"Declare the new version of {name}.")
    elif before and installed_version(subject.project.root, name) == before:
        message = f"{name} {before} is still what is installed, so the tests would prove nothing."
        yield Blocker("not-upgraded", message, f"Install the new version. {WAIVE}", name)
