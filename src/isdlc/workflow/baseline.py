"""What is true of the code before a build changes it."""

import shutil
import time

from isdlc.gates.quality import run_check
from isdlc.gates.record import Checkpoints
from isdlc.gates.runs import trouble
from isdlc.gates.tree import Trees
from isdlc.gates.work import RESULTS, Work
from isdlc.project.config import Config
from isdlc.project.errors import Refusal
from isdlc.project.layout import CONFIG, Project
from isdlc.project.text import counted, some
from isdlc.workflow.branch import is_installed


def record_baseline(project: Project, settings: Config) -> tuple[Checkpoints, list[str]]:
    """Run the suite and the checks on the untouched tree. Returns the checkpoints, and notes for the user."""
    shutil.rmtree(project.cache() / RESULTS, ignore_errors=True)
    trees = Trees(project.root)
    installed = {path for path in trees.work(()) if is_installed(project, path)}
    untracked = trees.work(installed)
    base = trees.snapshot(untracked)
    work = Work(project, settings, Checkpoints(base, base, time.time(), untracked, []))
    run = work.baseline
    if blocker := trouble(run, settings.tests):
        fix = f"`{settings.tests.command}` must work before a build. Mend it, or tests.command in {CONFIG}."
        raise Refusal("ERR-BUILD-004", blocker.message, fix)
    for command in settings.checks.commands:
        run_check(work, command, base)
    left_alone = list(dict.fromkeys([*untracked, *trees.work(installed)]))
    notes = []
    if run.failures:
        notes.append(f"{counted(len(run.failures), 'test')} failing already, and tolerated: {some(run.failures, 5)}.")
    if untracked:
        notes.append(f"Untracked, and left out of the commit: {some(untracked, 5)}.")
    return Checkpoints(base, base, time.time(), left_alone, trees.ignored()), notes
