"""What is true of the code before a build changes it."""

import time

from msgspec.structs import replace

from isdlc.gates.record import Checkpoints
from isdlc.gates.runs.ledger import RESULTS, Ledger, Role
from isdlc.gates.runs.results import EVERYTHING, Run, file_of
from isdlc.gates.trees.tree import Trees
from isdlc.gates.work import Work
from isdlc.project.config import Config
from isdlc.project.errors import Refusal
from isdlc.project.layout import CONFIG, Project
from isdlc.project.locks import locked
from isdlc.project.text import counted, some
from isdlc.workflow.advancing.detached import CAN_DETACH, run_detached
from isdlc.workflow.starting.readiness import is_installed

_FRESH_SECONDS = 3600  # long enough to pick up a baseline whose command was cut off


def record_baseline(project: Project, settings: Config) -> tuple[Checkpoints, list[str]]:
    """Run the suite and the checks on the untouched tree. Returns the checkpoints, and notes for the user."""
    for result in (project.cache() / RESULTS).glob("*"):
        if result.stat().st_mtime < time.time() - _FRESH_SECONDS:
            result.unlink(missing_ok=True)
    untracked = _strangers(project)
    if CAN_DETACH:
        run_detached(project, "baseline")
    work = measure_baseline(project, settings)
    run, base = work.baseline, work.tree
    if cause := _why_no_baseline(run):
        work.ledger.forget(base)
        fix = f"The tests must run before a build. Mend them, or tests.command in {CONFIG}."
        raise Refusal("ERR-BUILD-004", cause, fix)
    notes = []
    if failing := [test for test in run.failures if test not in run.blind]:
        notes.append(f"{counted(len(failing), 'test')} failing already, and tolerated: {some(failing, 5)}.")
    if untracked:
        notes.append(f"Untracked, and left out of the commit: {some(untracked, 5)}.")
    left_alone = _strangers(project) if work.ran_in_place else work.checkpoints.left_alone
    return replace(Checkpoints.at(base, left_alone), seconds=run.seconds, ignored=work.trees.ignored()), notes


def _why_no_baseline(run: Run) -> str | None:
    if run.fault or EVERYTHING in run.unloaded:
        return run.fault.message if run.fault else run.unloaded[EVERYTHING]
    # Tolerating these would leave most of the code unguarded. It is usually the wrong runner, or a missing install.
    if len(run.unloaded) > max(1, len({file_of(test) for test in run.tests})):
        first, reason = next(iter(run.unloaded.items()))
        return f"Most test files do not load: {len(run.unloaded)} of them, such as {first}: {reason}"
    return None


def measure_baseline(project: Project, settings: Config, role: Role = "") -> Work:
    with locked(project, "tests", wait=None):
        marks = Checkpoints.at("", _strangers(project))
        work = Work(project, settings, marks, Ledger(project.cache() / RESULTS, role=role))
        marks.base = marks.start = work.tree
        if not work.baseline.fault:
            for command in settings.checks.commands:
                work.check(command, work.tree)
    return work


def _strangers(project: Project) -> list[str]:
    """Files that are untracked, or that a test run wrote, and so are no part of the work."""
    return [path for path in Trees(project.root).work(()) if not is_installed(project, path)]
