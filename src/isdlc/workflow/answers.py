"""Says where a build stands. Reads the state and runs nothing."""

from collections.abc import Sequence

from isdlc.phases.answer import Answer, State
from isdlc.project.layout import CACHE, Project
from isdlc.workflow.build import Build
from isdlc.workflow.policy import writable
from isdlc.workflow.state import load_state

REVIEW_DIFF = "review.diff"


def status(project: Project, brief: bool = False) -> Answer:
    """`status`, and with the brief `next`."""
    state = load_state(project)
    if build := state.active_workflow:
        return answer_for(project, build, f"Building {build.id}, {build.item}, at {build.phase.id}.", brief)
    return Answer(
        state="idle",
        summary="No build is running.",
        notes=[f"{slug} was cancelled at {build.phase.id}." for slug, build in state.cancelled.items()],
        next="pick an item from `isdlc list`, and run `isdlc analyze ITEM` or `isdlc build ITEM`",
    )


def answer_for(project: Project, build: Build, summary: str, brief: bool = False, notes: Sequence[str] = ()) -> Answer:
    state: State = "waiting" if build.waiting else "blocked" if build.blockers else "working"
    brief = brief and not build.waiting
    if build.waiting:
        summary = f"{summary} {build.waiting} It is waiting for a person.".strip()
        step = "a person looks, then runs `isdlc approve` to let the work go on, or `isdlc cancel`"
    elif build.blockers:
        step = "mend that, then run `isdlc advance`"
    else:
        step = "do the brief, then run `isdlc advance`" if brief else "run `isdlc next` for the brief"
    return Answer(
        item=build.item,
        state=state,
        phase=build.phase.id,
        summary=summary,
        blockers=build.blockers,
        notes=list(notes),
        brief=_brief(project, build) if brief else None,
        writable=writable(build) if brief else [],
        commands=_commands(build) if brief else [],
        branch=build.branch,
        phases={phase.id: index < build.position for index, phase in enumerate(build.phases)},
        next=step,
    )


def _commands(build: Build) -> list[str]:
    if build.phase.writes == "documents":
        return []
    return [*(suite.by_hand for suite in build.settings.all_suites), *_checks(build)]


def _checks(build: Build) -> list[str]:
    return [*build.settings.checks.commands, *(command for article in build.articles for command in article.required)]


def _brief(project: Project, build: Build) -> str:
    from isdlc.phases.briefs import render_brief

    checks = " and ".join(f"`{command}`" for command in _checks(build))
    flagged = "".join(f"- {note}\n" for note in build.for_reviewer)
    return render_brief(
        project,
        build.phase,
        build.item,
        build.title,
        build.articles,
        build.unattended,
        test_command="` and `".join(suite.by_hand for suite in build.settings.all_suites),
        then_checks=checks and f" Then {checks} must find nothing new.",
        diff=f"{CACHE}/{REVIEW_DIFF}",
        attention=flagged and f"\nThe engine flags these. Decide whether each is justified:\n\n{flagged}",
    )
