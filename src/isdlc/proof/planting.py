"""Runs tests on code that has a planted fault in it, always in a copy."""

from collections.abc import Collection
from difflib import unified_diff
from typing import Any

from isdlc.project.quoting import shell_word
from isdlc.project.text import clip
from isdlc.proof.alone import with_neighbours
from isdlc.proof.faults import Fault
from isdlc.proof.model import Order, Setting
from isdlc.proof.trial import Trial
from isdlc.runners.results import Run, TestId

PLANTED = "tests on a planted fault"
_LONGEST_SHOWN = 60


def tree_with(trial: Trial, fault: Fault) -> str:
    trees, head = trial.change.trees, trial.change.head
    return trees.with_texts(head, {fault.path: fault.planted_in(trees.read(head, fault.path) or "")})


def on_fault(trial: Trial, tree: str, only: Collection[TestId] | None, attempt: int = 1) -> Order:
    # A fault can make a loop endless.
    usual = [run for what, run in trial.runs if what != PLANTED]
    alike = [run for run in usual if (run.asked is None) == (only is None)]
    patience = min(3 + 3 * max(run.seconds for run in alike or usual), trial.policy.timeout)
    return Order(PLANTED, tree, only and with_neighbours(trial, only), Setting(attempt, in_copy=True, timeout=patience))


def run_on(trial: Trial, tree: str, only: Collection[TestId] | None, attempt: int = 1) -> Run:
    return trial.run(*on_fault(trial, tree, only, attempt))


def catchers(run: Run, passing: Collection[TestId]) -> list[TestId] | None:
    """Those of these tests that fail in the run. None if the fault does not compile or load, and so shows nothing."""
    if run.fault:
        return list(passing) if run.fault.code == "run-timeout" else None
    failing = [test for test in passing if run.outcome(test) in ("failed", "unknown")]
    return failing if failing or not any(map(run.load_error_over, passing)) else None


def patch_of(trial: Trial, fault: Fault) -> str:
    """A command that plants the fault in the checkout."""
    text = trial.change.trees.read(trial.change.head, fault.path) or ""
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    before, after = (version.splitlines(keepends=True) for version in (text, mark + fault.planted_in(text)))
    lines = unified_diff(before, after, f"a/{fault.path}", f"b/{fault.path}", n=2)
    patch = "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
    prefix = trial.change.trees.prefix
    return f"git apply --ignore-whitespace{prefix and f' --directory={shell_word(prefix)}'} <<'FAULT'\n{patch}FAULT"


def described(trial: Trial, fault: Fault) -> dict[str, Any]:
    """Where a fault is, and its line before and after, as fields of a finding."""
    text = trial.change.trees.read(trial.change.head, fault.path) or ""
    original = text.removeprefix("\ufeff")[fault.start : fault.end]
    if len(fault.replacement) > len(original) + _LONGEST_SHOWN:  # the witness has it in full
        fault = fault._replace(replacement=f"made_wrong({original})")
    before, after = (version.split("\n")[fault.line - 1].rstrip() for version in (text, fault.planted_in(text)))
    return {"path": fault.path, "line": fault.line, "before": clip(before, 200), "after": clip(after, 200)}
