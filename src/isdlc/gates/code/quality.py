"""Phase 16: the configured and required commands pass, or find nothing that they did not find before the build."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from pathspec import GitIgnoreSpec

from isdlc.gates.blocker import NOT_YOURS, RERUN, WAIVE, Blocker
from isdlc.gates.subject import Subject
from isdlc.gates.work import Work
from isdlc.project.layout import BACKLOG, HOME, ITEMS
from isdlc.project.text import counted, some
from isdlc.proof.tool_settings import CHECKERS, changed_settings
from isdlc.proof.versions import scripts_in
from isdlc.runners.results import Run

_LOCATED = r"[\w-]\.\w+[:(]\[?\d+"  # file:line, as compilers and linters print it
_OUR_DOCUMENTS = rf"{ITEMS}/|{BACKLOG}|{HOME}/"


def check_lint(subject: Subject) -> Iterator[Blocker]:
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
    changed = [*subject.code.changes, *subject.changed_set_up]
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
    work = subject.code
    scripts = [script for script in scripts_in(command) if work.changes.get(script, "A") != "A"]
    rules = [*changed_settings(work, CHECKERS), *scripts]
    done = _run(work, command, work.trees.restore(work.head, work.base, rules))
    if not done.exit_code:
        subject.measured[name] = "passed"
        return
    before, shown = _run(work, command, work.base), "\n".join(done.output[-25:]).strip()
    if before.exit_code and not done.fault:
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


def _run(work: Work, command: str, tree: str) -> Run:
    """A formatter may object to our own documents, which are no part of the work."""
    run = work.executor.run_command(command, tree)
    if run.exit_code and re.search(_OUR_DOCUMENTS, "\n".join(run.output)):
        return work.executor.run_command(command, tree, bare=True)
    return run


def _faults(run: Run) -> list[str]:
    return [line for line in run.output if re.search(_LOCATED, line)]


def _unplaced(fault: str) -> str:
    """Without its numbers, since an old fault moves when lines are added above it."""
    return re.sub(r"\d+", "", fault).strip()
