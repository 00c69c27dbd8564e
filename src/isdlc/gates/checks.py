"""The checks that a phase can name."""

from collections.abc import Callable, Iterable
from importlib import import_module

from isdlc.gates.artifacts.markdown import says_something
from isdlc.gates.blocker import Blocker, write_overflow
from isdlc.gates.subject import Subject, Unreadable

# Imported on use, so that an analysis never loads the test machinery.
CHECKS = {
    "requirements": ("artifacts.requirements", "check"),
    "impact": ("artifacts.impact", "check"),
    "architecture": ("artifacts.design", "check_architecture"),
    "interfaces": ("artifacts.design", "check_interfaces"),
    "modules": ("artifacts.design", "check_modules"),
    "strategy": ("artifacts.strategy", "check"),
    "red": ("code.tests", "check_red"),
    "green": ("code.tests", "check_green"),
    "lint": ("code.quality", "check_lint"),
    "types": ("code.quality", "check_types"),
    "coverage": ("code.coverage", "check"),
    "rules": ("code.quality", "check_rules"),
    "review": ("artifacts.review", "check"),
    "cause": ("code.goals", "check_cause"),
    "reproduced": ("code.goals", "check_reproduced"),
    "coverage-gain": ("code.goals", "check_coverage_gain"),
    "upgraded": ("code.goals", "check_upgraded"),
}
NEEDS = {
    "strategy": "requirements",
    "red": "strategy",
    "reproduced": "red",
    "cause": "impact",
    "coverage-gain": "green",
}
_COSTLY = ("red", "reproduced", "green", "coverage-gain")  # not worth a test run while something before them fails


def run_checks(
    subject: Subject, names: Iterable[str], documents: Iterable[str] = (), commands: Iterable[str] = ()
) -> list[Blocker]:
    """Every blocker that no person has waived. `documents` must be written, and `commands` must pass."""
    found: list[Blocker] = []

    def run(check: Callable[..., Iterable[Blocker]], *given: str) -> None:
        try:
            blockers = list(check(subject, *given))
        except Unreadable as unreadable:
            blockers = [unreadable.blocker]
        work = subject.work
        found.extend(blocker for blocker in blockers if not (work and work.waived(blocker.code, blocker.waivable)))

    for document in documents:
        run(_check_written, document)
    for name in names:
        if not (found and name in _COSTLY):
            run(_load(*CHECKS[name]))
    for command in commands:
        run(_load("code.quality", "check_required"), command)
    found = list(dict.fromkeys(found))
    write_overflow(subject.project, found)
    return found


def _check_written(subject: Subject, name: str) -> list[Blocker]:
    if "." in name and not any(says_something(line) and line[0] != "#" for line in subject.text(name).splitlines()):
        return [subject.malformed(name, "has only headings", "Write it as the brief shows.")]
    return []


def _load(module: str, function: str) -> Callable[..., Iterable[Blocker]]:
    check: Callable[..., Iterable[Blocker]] = getattr(import_module(f"isdlc.gates.{module}"), function)
    return check
