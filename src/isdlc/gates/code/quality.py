"""Phase 16: the configured and required commands pass, or find nothing that they did not find before the build."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from pathspec import GitIgnoreSpec

from isdlc.gates.blocker import NOT_YOURS, RERUN, WAIVE, Blocker
from isdlc.gates.subject import Subject
from isdlc.project.process import Finished
from isdlc.project.text import counted, some

_LOCATED = r"[\w-]\.\w+[:(]\[?\d+"  # file:line, as compilers and linters print it
_SILENCER = r"(?m)^\+.*?(noqa|type: ignore|pragma: no cover|eslint-disable|@ts-(?:ignore|nocheck)|nolint|#!?\[allow)"


def check_lint(subject: Subject) -> Iterator[Blocker]:
    work = subject.code
    if silencers := re.findall(_SILENCER, work.trees.patch(work.checkpoints.base, work.tree, "-U0")):
        subject.note_fact(
            f"The change silences checks in {counted(len(silencers), 'place')}: {some(sorted({*silencers}))}."
        )
    return _check_all(subject, "lint")


def check_types(subject: Subject) -> Iterator[Blocker]:
    return _check_all(subject, "types")


def _check_all(subject: Subject, kind: Literal["lint", "types"]) -> Iterator[Blocker]:
    commands = subject.code.settings.checks.of(kind)
    if not commands:
        subject.measured[kind] = "not measured"
    for command in commands:
        yield from _check(subject, kind if len(commands) == 1 else f"{kind}: `{command}`", command, kind)


def check_rules(subject: Subject) -> Iterator[Blocker]:
    """The constitution's checkable rules."""
    changed = [*subject.code.changes_since(subject.code.checkpoints.base), *subject.changed_set_up]
    for article in subject.articles:
        for path in GitIgnoreSpec.from_lines(article.protected).match_files(changed):
            message = f'{path} is protected by the constitution\'s "{article.title}".'
            fix = f"If you changed it, take your own change back. {NOT_YOURS} {WAIVE}"
            yield Blocker("path-protected", message, fix, str(path))
        for command in article.required:
            yield from check_required(subject, command)


def check_required(subject: Subject, command: str) -> Iterator[Blocker]:
    return _check(subject, f"`{command}`", command, "required")


def _check(subject: Subject, name: str, command: str, kind: str) -> Iterator[Blocker]:
    subject.measured[name] = "not measured"
    work, base = subject.code, subject.code.checkpoints.base
    rules = work.settings_changed(base, "quality")
    done = work.check(command, work.trees.restore(work.tree, base, rules))
    if not done.exit_code:
        subject.measured[name] = "passed"
        return
    before, shown = work.check(command, base), done.tail()
    if before.exit_code and done.ran:
        old = Counter(map(_unplaced, _faults(before)))
        new = Counter(map(_unplaced, _faults(done))) - old
        if not old and not new and kind != "required":
            subject.note(f"`{command}` failed before the build too, naming no lines, so nothing can be compared.")
            return
        if _faults(done) and not new:
            subject.measured[name] = f"no new faults; {counted(len(_faults(done)), 'fault')} from before the build"
            return
        shown = "\n".join([line for line in _faults(done) if _unplaced(line) in new][:25]) or shown
    subject.measured[name] = "failed"
    frozen = f", with {some(rules)} as it was before the build" if rules else ""
    fix = f"Mend the cause; do not silence it. {WAIVE if rules else RERUN}"
    yield Blocker(f"{kind}-failing", f"`{command}` fails{frozen}:\n{shown}".strip(), fix, name)


def _faults(done: Finished) -> list[str]:
    return [line for line in done.lines if re.search(_LOCATED, line)]


def _unplaced(fault: str) -> str:
    """Without its numbers, since an old fault moves when lines are added above it."""
    return re.sub(r"\d+", "", fault).strip()
