"""Says where a build stands. Reads the state and runs nothing."""

from collections.abc import Sequence

from msgspec.structs import replace

from isdlc.analysis import latest
from isdlc.phases.answer import Answer
from isdlc.project.layout import Project
from isdlc.workflow.build import Build
from isdlc.workflow.policy import writable
from isdlc.workflow.state import builds_elsewhere, load_state, states_elsewhere


def status(project: Project, brief: bool = False, part: int = 0) -> Answer:
    """`status`, and with the brief `next`."""
    state = load_state(project)
    if build := state.active_workflow:
        answer = answer_for(project, build, build.headline, brief)
        return replace(answer, brief=_brief(project, build, part), parts=[], next="do the brief") if part else answer
    return Answer(
        state="idle",
        summary="No build is running.",
        notes=[f"{slug} was cancelled at {build.phase.id}." for slug, build in state.cancelled.items()],
        next="pick an item from `isdlc list`; `isdlc analyze ITEM` starts or resumes it, or run `isdlc build ITEM`",
    )


def overview(project: Project) -> Answer:
    """`status`, with the builds of every worktree."""
    answer = status(project)
    others = [
        {"item": build.item, "state": build.state, "phase": build.phase.id, "worktree": str(root)}
        for root, build in builds_elsewhere(project).items()
    ]
    summary = "No build is running here." if others and answer.state == "idle" else answer.summary
    answer = replace(answer, summary=summary, builds=others)
    if answer.state != "idle":
        return answer
    waiting, analysis = unmerged(project), latest.unbuilt(project)
    elsewhere = [*(other["item"] for other in others), *waiting]
    if analysis and analysis[0] not in elsewhere:
        answer = _with_analysis(answer, *analysis)
    return _with_unmerged(answer, waiting) if waiting else answer


def _with_analysis(answer: Answer, slug: str, status: str) -> Answer:
    from isdlc.project.quoting import shell_word

    stands, verb = ("is complete", "build") if status == "analyzed" else ("is under way", "analyze")
    notes = [*answer.notes, f"The analysis of {slug} {stands}."]
    return replace(answer, notes=notes, next=f"run `isdlc {verb} {shell_word(slug)}`")


def _with_unmerged(answer: Answer, waiting: dict[str, str]) -> Answer:
    notes = [f"{slug} is finished on {branch}, and not merged." for slug, branch in waiting.items()]
    first = next(iter(waiting))
    return replace(
        answer, notes=[*answer.notes, *notes], next=f"read `isdlc report {first}`, then run `isdlc merge {first}`"
    )


def unmerged(project: Project) -> dict[str, str]:
    """The branch of each item that a checkout of this repository has finished, and that its base does not have."""
    states = (load_state(project), *states_elsewhere(project).values())
    slugs = [
        slug for state in states for slug in (*state.finished, *([state.last_finished] if state.last_branch else []))
    ]
    if not slugs:
        return {}
    from isdlc.workflow.branches.finished import unmerged_build  # which `status` seldom needs

    builds = (unmerged_build(project, slug) for slug in dict.fromkeys(slugs))
    return {build.evidence.item: build.evidence.branch for build in builds if build}


def answer_for(project: Project, build: Build, summary: str, brief: bool = False, notes: Sequence[str] = ()) -> Answer:
    brief = brief and not build.waiting
    if build.awaiting:
        summary, notes = f"{summary} {build.waiting} It is waiting for a person.".strip(), [*notes, *build.summary]
        step = "a person reviews it, then runs `isdlc approve` to go on, or `isdlc redo GUIDANCE`"
    elif build.waiting:
        summary = f"{summary} {build.waiting} It is waiting for a person.".strip()
        step = "a person looks, then runs `isdlc approve` to let the work go on, or `isdlc cancel`"
    elif build.blockers:
        step = "mend that, then run `isdlc advance`"
    else:
        step = "do the brief, then run `isdlc advance`" if brief else "run `isdlc next` for the brief"
    return Answer(
        item=build.item,
        state=build.state,
        phase=build.phase.id,
        summary=summary,
        blockers=build.blockers,
        notes=[*notes, *_left_out(build)],
        brief=_brief(project, build) if brief else None,
        writable=writable(build) if brief else [],
        commands=_commands(build) if brief else [],
        parts=[_brief(project, build, part) for part in range(1, build.parts_in_hand + 1) if brief],
        step=build.step if build.step in ("critic", "refiner") else None,
        awaiting=build.awaiting or None,
        branch=build.branch,
        phases={phase.id: index < build.position for index, phase in enumerate(build.phases)},
        next=step,
    )


def _left_out(build: Build) -> list[str]:
    if not build.left_out:
        return []
    if "review" in build.phase.checks:  # a reviewer edits no plan
        return [build.left_out]
    return [f"{build.left_out} If you wrote one for the work, {build.how_to_name}."]


def _commands(build: Build) -> list[str]:
    if build.phase.writes == "documents" or build.step == "critic":
        return list(build.phase.tools)
    from isdlc.runners.table import by_hand  # here, since `status` loads no runner

    return [*map(by_hand, build.settings.all_suites), *build.check_commands, *build.phase.tools]


def _brief(project: Project, build: Build, part: int = 0) -> str:
    from isdlc.workflow.briefing import brief_for  # here, since `status` needs none

    return brief_for(project, build, part)
