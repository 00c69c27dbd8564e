"""Phases that wait for a person. An approval is of what was there: editing that voids it."""

import hashlib

from isdlc.gates.artifacts.requirements import texts_of
from isdlc.gates.subject import Subject
from isdlc.phases.definition import Phase
from isdlc.project.layout import Project
from isdlc.project.text import counted, some
from isdlc.workflow.build import Build


def documents_digest(project: Project, build: Build, phase: Phase) -> str:
    paths = [project.item_dir(build.item) / name for name in phase.produces]
    files = sorted(file for path in paths for file in (path, *path.glob("*")) if file.is_file())
    return hashlib.sha256(b"\0".join(file.read_bytes().replace(b"\r\n", b"\n") for file in files)).hexdigest()


def unapproved(build: Build, subject: Subject) -> Phase | None:
    """The first phase so far that needs an approval and has none that still holds."""
    for phase in build.phases[: build.position + 1]:
        supervised = build.modes.supervised and not phase.needs_no_worker and phase.id not in build.reused
        given = next((approval for approval in reversed(build.approvals) if approval.phase == phase.id), None)
        if given or phase.approval or (supervised and phase == build.phase):
            same_code = phase != build.phase or (given and given.tree == subject.code.head)
            if not (given and same_code and given.documents == documents_digest(subject.project, build, phase)):
                return phase
    return None


def summary_of(build: Build, subject: Subject, phase: Phase) -> list[str]:
    work = subject.code
    lines = [f"Written: {some(map(subject.path, phase.produces))}."] if phase.produces else []
    if "requirements" in phase.checks:
        lines += [f"{name}: {text}" for name, text in texts_of(subject).items()]
    if phase.writes != "documents" or "review" in phase.checks:
        changed, counts = work.changes, work.run(work.head).counts()
        lines.append(f"Changed {counted(len(changed), 'file')}: {some(changed)}.")
        lines.append(f"Tests: {', '.join(f'{count} {kind}' for kind, count in counts.items() if count) or 'none'}.")
    lines += [f"{name}: {result}." for name, result in subject.measured.items() if phase.auto]
    return [*lines, *subject.attention]
