"""`doctor`. The hooks are tried by firing a real event through them."""

import json
from collections.abc import Iterator
from functools import partial

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.health import Problem, backlog_problems, mend, mend_backlog
from isdlc.hosts import claude
from isdlc.hosts.init import init
from isdlc.hosts.settings import Settings, load_settings, our_hooks, with_ours
from isdlc.project import git, process
from isdlc.project.config import load_config
from isdlc.project.constitution import require_articles
from isdlc.project.errors import Refusal
from isdlc.project.layout import CONFIG, LOCAL_SETTINGS, Project
from isdlc.project.worktrees import checkout_of
from isdlc.workflow.state import load_state

_MEND = "Run `isdlc init`."


def doctor(project: Project, fix: bool) -> tuple[list[Problem], list[Problem]]:
    """What was mended, and what remains."""
    mended = [*mend_backlog(project), *mend(_setup_problems(project))] if fix else []
    return mended, [*backlog_problems(Catalog(project)), *_setup_problems(project)]


def _setup_problems(project: Project) -> Iterator[Problem]:
    if not (project.root / CONFIG).exists():
        return  # a backlog alone needs no set-up
    for check in (load_config, require_articles, load_state, _try_git):
        try:
            check(project)
        except Refusal as refusal:
            yield Problem(refusal.message, refusal.fix)
    try:
        if (project.root / ".claude/skills/isdlc").exists():
            yield from _claude_problems(project)
    except Refusal as refusal:
        yield Problem(refusal.message, refusal.fix)


def _try_git(project: Project) -> None:
    if checkout_of(project.root):
        git.git(project.root, "rev-parse", "--git-dir")


def _claude_problems(project: Project) -> Iterator[Problem]:
    settings, reinstall = load_settings(project), partial(init, project)
    hooks = our_hooks(settings)
    if not hooks:
        yield Problem("Claude Code's hooks are off: they are not installed on this machine.", _MEND, reinstall)
    elif fault := _fire(project, hooks[0]):
        yield Problem(f"Claude Code's hooks are off: {fault}.", _MEND, reinstall)
    elif len(hooks) != len(our_hooks(with_ours({}))):
        yield Problem("Some of Claude Code's hooks are missing.", _MEND, reinstall)
    for name in (LOCAL_SETTINGS, ".claude/settings.json"):
        if load_settings(project, name).get("disableAllHooks"):
            yield Problem(f"Claude Code's hooks are off: {name} sets disableAllHooks.", "Remove that setting.")
    if stale := [piece.path for piece in claude.pieces(project) if piece.wanted(project)]:
        yield Problem(f"Missing or out of date: {', '.join(stale)}.", "Run `isdlc update`.", reinstall)


def _fire(project: Project, hook: Settings) -> str:
    event = {
        "hook_event_name": "UserPromptExpansion",
        "cwd": str(project.root),
        "command_name": "isdlc",
        "command_args": "status",
    }
    try:
        done = process.run([hook["command"], *hook["args"]], project.root, 30, stdin=json.dumps(event))
    except OSError as error:
        return f"{hook['command']} does not start ({error.strerror})"
    return "" if "stopReason" in done.tail() else f"a test event got no answer ({done.tail(1) or done.exit_code})"
