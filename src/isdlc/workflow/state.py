"""`.isdlc/state.json`: one a worktree, written only here and only under the build lock."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from isdlc.project import records
from isdlc.project.errors import Refusal
from isdlc.project.files import write_atomic
from isdlc.project.layout import STATE, Project
from isdlc.project.locks import locked
from isdlc.project.text import now
from isdlc.project.worktrees import same_project_elsewhere
from isdlc.workflow.build import Build
from isdlc.workflow.policy import Rule, edit_rules

VERSION = 1
NO_BUILD = "ERR-BUILD-007"
CORRUPT = "ERR-STATE-001"
_LAST_GOOD = "state.last.json"


class Counters(Struct):
    next_req_id: int = 1
    next_bug_id: int = 1


class State(Struct):
    format_version: int = VERSION
    active_workflow: Build | None = None
    counters: Counters = field(default_factory=Counters)
    pending_delegation: dict[str, Any] | None = None
    skill_usage_log: list[dict[str, Any]] = field(default_factory=list)
    cancelled: dict[str, Build] = field(default_factory=dict)  # by item, so that each can be taken up again
    last_finished: str = ""  # the item, which other checkouts cannot see until it is merged
    last_branch: str = ""  # of that item, if it has one of its own
    finished: list[str] = field(default_factory=list)  # the items that may still wait to be merged
    edit_rules: list[Rule] = field(default_factory=list)


class _Outline(Struct):
    """Enough to tell whose file it is. The Node iSDLC's has no format_version."""

    format_version: int = 0
    counters: Counters = field(default_factory=Counters)


def load_state(project: Project) -> State:
    path = project.root / STATE
    if not path.exists():
        return State()
    data = path.read_bytes()
    try:
        outline = records.decode(data, _Outline)
        if outline.format_version > VERSION:
            raise Refusal("ERR-STATE-002", f"{STATE} was written by a newer isdlc.", "Upgrade isdlc.")
        return records.decode(data, State) if outline.format_version else State(counters=outline.counters)
    except records.MALFORMED as error:
        fix = "Run `isdlc cancel`, which sets it aside and keeps your work, and then `isdlc build` the item again."
        raise Refusal(CORRUPT, f"{STATE} is corrupt: {error}.", fix) from None


def save_state(project: Project, state: State) -> None:
    _keep_foreign_copy(project)
    state.edit_rules = edit_rules(state.active_workflow) if state.active_workflow else []
    data = records.encode(state)
    write_atomic(project.cache() / _LAST_GOOD, data)
    write_atomic(project.root / STATE, data)


def recover_state(project: Project) -> State:
    """The last state that the engine wrote, for when the file has been damaged."""
    _set_aside(project, "corrupt")
    with suppress(OSError, *records.MALFORMED):
        return records.decode((project.cache() / _LAST_GOOD).read_bytes(), State)
    return State()


def _keep_foreign_copy(project: Project) -> None:
    with suppress(FileNotFoundError, *records.MALFORMED):
        data = (project.root / STATE).read_bytes()
        if not records.decode(data, _Outline).format_version:
            _set_aside(project, "node")


def _set_aside(project: Project, kind: str) -> None:
    path = project.root / STATE
    write_atomic(path.with_name(f"state.{kind}-{now().replace(':', '')}.json"), path.read_bytes())


@contextmanager
def building(project: Project) -> Iterator[State]:
    """The state, for the one command that may change it."""
    with locked(project, "build", wait=2), holding_checkout(project):
        yield load_state(project)


@contextmanager
def noting(project: Project) -> Iterator[State]:
    """The state, for a small change that leaves the checkout alone. It is saved afterwards."""
    with locked(project, "build", wait=2):
        state = load_state(project)
        yield state
        save_state(project, state)


def holding_checkout(project: Project) -> AbstractContextManager[None]:
    """A monorepo's projects share one checkout, so they take turns with its branch."""
    return locked(Project(project.top), "checkout", wait=None) if project.top else nullcontext()


def states_elsewhere(project: Project) -> dict[Path, State]:
    """Of the repository's other worktrees."""
    found = {}
    for root in same_project_elsewhere(project.root):
        with suppress(Refusal):
            found[root] = load_state(Project(root))
    return found


def builds_elsewhere(project: Project) -> dict[Path, Build]:
    return {root: state.active_workflow for root, state in states_elsewhere(project).items() if state.active_workflow}


def require_build(state: State) -> Build:
    if not state.active_workflow:
        raise Refusal(
            NO_BUILD,
            "No build is running.",
            "Start one with `isdlc build ITEM`. An analysis moves on with `isdlc analyze ITEM --continue`.",
        )
    return state.active_workflow
