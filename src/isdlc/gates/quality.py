"""Phase 16: the lint and type commands pass, or find nothing that they did not find before the build."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from isdlc.gates.blocker import Blocker
from isdlc.gates.runs import RERUN
from isdlc.gates.subject import Subject
from isdlc.gates.work import Work
from isdlc.project import process
from isdlc.project.text import counted

_LOCATED = r"[\w-]\.\w+[:(]\d+"  # file:line, as compilers and linters print it


def check_lint(subject: Subject) -> Iterator[Blocker]:
    return _check(subject, "lint", subject.code.settings.checks.lint)


def check_types(subject: Subject) -> Iterator[Blocker]:
    return _check(subject, "types", subject.code.settings.checks.types)


def run_check(work: Work, command: str, tree: str) -> process.Finished:
    def run_in(root: Path, environment: dict[str, str]) -> process.Finished:
        work.project.tell(f"running {command}")
        done = process.run(command, root, work.settings.tests.timeout, environment=environment)
        return done._replace(lines=[line.replace(f"{root}/", "") for line in done.lines])

    return work.result(work.result_path(tree, command), process.Finished, tree, run_in, _ran)


def _ran(done: process.Finished) -> bool:
    return not done.timed_out and done.exit_code not in (126, 127)


def _check(subject: Subject, name: str, command: str) -> Iterator[Blocker]:
    if not command:
        subject.measured[name] = "not measured"
        return
    work = subject.code
    done = run_check(work, command, work.tree)
    subject.measured[name] = "passed"
    if not done.exit_code:
        return
    before = run_check(work, command, work.checkpoints.base)
    shown = done.tail()
    if before.exit_code and _ran(done):
        old = Counter(map(_unplaced, _faults(before)))
        new = Counter(map(_unplaced, _faults(done))) - old
        if not old and not new:
            subject.measured[name] = "not measured"
            subject.note(f"`{command}` failed before the build too, naming no lines, so nothing can be compared.")
            return
        if _faults(done) and not new:
            subject.measured[name] = f"no new faults; {counted(len(_faults(done)), 'fault')} from before the build"
            return
        shown = "\n".join([line for line in _faults(done) if _unplaced(line) in new][:25]) or shown
    subject.measured[name] = "failed"
    yield Blocker(
        f"{name}-failing", f"`{command}` fails:\n{shown}", f"Mend the cause; do not silence it. {RERUN}", name
    )


def _faults(done: process.Finished) -> list[str]:
    return [line for line in done.lines if re.search(_LOCATED, line)]


def _unplaced(fault: str) -> str:
    """Without its numbers, since an old fault moves when lines are added above it."""
    return re.sub(r"\d+", "", fault)
