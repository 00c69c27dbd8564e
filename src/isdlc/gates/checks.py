"""The checks that a phase can name."""

from collections.abc import Callable, Iterable
from importlib import import_module

from isdlc.gates.blocker import Blocker
from isdlc.gates.subject import Subject, Unreadable
from isdlc.project.errors import Refusal

# Imported on use, so that an analysis never loads the test machinery.
_CHECKS = {
    "requirements": ("requirements", "check"),
    "impact": ("impact", "check"),
    "architecture": ("design", "check_architecture"),
    "interfaces": ("design", "check_interfaces"),
    "modules": ("design", "check_modules"),
    "strategy": ("strategy", "check"),
    "red": ("red", "check"),
    "green": ("green", "check"),
    "lint": ("quality", "check_lint"),
    "types": ("quality", "check_types"),
    "coverage": ("coverage", "check"),
    "rules": ("quality", "check_rules"),
    "review": ("review", "check"),
}


def run_checks(subject: Subject, names: Iterable[str]) -> list[Blocker]:
    """Every blocker that no person has waived."""
    found: list[Blocker] = []
    for name in names:
        if name not in _CHECKS:
            raise Refusal("ERR-CONFIG-002", f'There is no check "{name}".', f"Use one of: {', '.join(_CHECKS)}.")
        if name == "red" and found:
            break  # a run is wasted on a strategy that cannot be read
        module, function = _CHECKS[name]
        check: Callable[[Subject], Iterable[Blocker]] = getattr(import_module(f"isdlc.gates.{module}"), function)
        try:
            found.extend(check(subject))
        except Unreadable as unreadable:
            found.append(unreadable.blocker)
    work = subject.work
    return [blocker for blocker in dict.fromkeys(found) if not (work and work.waived(blocker.code, blocker.waivable))]
