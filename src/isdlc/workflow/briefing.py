"""A build's brief: its phase's own, or that of a critic, a refiner or one of several reviewers."""

from isdlc.backlog.meta import Meta, read_meta
from isdlc.phases.briefs import Matter, render_brief
from isdlc.project.errors import USAGE_ERROR, Refusal
from isdlc.project.layout import REVIEW, Project
from isdlc.project.text import quoted
from isdlc.runners.table import by_hand
from isdlc.workflow.build import Build, diff_name, part_name


def brief_for(project: Project, build: Build, part: int = 0) -> str:
    phase = build.phase
    if part > build.parts_in_hand:
        raise Refusal(USAGE_ERROR, f"There is no part {part} to review.", "Run `isdlc next`.")
    matter = Matter(project, build.item, build.title, build.articles, "nobody" if build.unattended else "live")
    checks = " and ".join(f"`{command}`" for command in build.check_commands)
    flagged = "".join(f"- {note}\n" for note in build.for_reviewer)
    facts = {
        "test_command": "` and `".join(map(by_hand, build.settings.all_suites)),
        "then_checks": checks and f" Then {checks} must find nothing new.",
        "diff": diff_name(part)
        + (f"` (part {part} of {build.review_parts}; the whole is `{diff_name(0)}" if part else ""),
        "report": part_name(part) if part else REVIEW,
        "attention": (flagged and f"\nThe engine flags these. Decide whether each is justified:\n\n{flagged}")
        + _hints(build, part),
        "parts": str(build.review_parts),
        "critique": build.critique,
        "produced": " and ".join(f"`{name}`" for name in phase.produces)
        + (", with its tests," if phase.writes == "tests" else ""),
    }
    if build.step == "critic" or (build.parts_in_hand and not part):
        return render_brief(matter, phase, (), "critic" if build.step else "review-parts", "", **facts)
    steps = []
    if phase.analysis:
        from isdlc.phases.steps import agenda, load_steps

        steps = agenda(load_steps(project), phase, read_meta(project.item_dir(build.item)) or Meta({}))
    brief = render_brief(matter, phase, steps, preface="refiner" if build.step == "refiner" else "", **facts)
    return brief + (
        build.guidance and f"\n\nThis phase is being done again, with this guidance:\n\n{quoted(build.guidance)}"
    )


def _hints(build: Build, part: int) -> str:
    if not build.hints or "review" not in build.phase.checks:
        return ""
    from isdlc.gates.artifacts.hints import listed  # here, since it loads the Markdown parser

    which = "each that is in your part" if part else "each"
    return (
        f"\nOpen these places. Answer {which} on a line of your report, as `- H1: why it is fine`. "
        f"If one is not fine, say so there and give it a blocking finding.\n\n{listed(build.hints)}"
    )
