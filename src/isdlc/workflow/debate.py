"""`--debate`: work that has passed its gate goes to a critic, and any blocking finding to a refiner."""

from msgspec.structs import replace

from isdlc.gates.artifacts import review
from isdlc.gates.blocker import Blocker
from isdlc.gates.subject import Subject
from isdlc.workflow.build import Build

MOST_ROUNDS = 3


def debated(build: Build, subject: Subject) -> tuple[Build, list[Blocker]]:
    """The build at its next step, which is none once the debate is over; or what is wrong with the critique."""
    if not (build.modes.debate and build.phase.debate) or build.step == "settled":
        return build, []
    if build.step != "critic":
        build = replace(build, step="critic", round=build.round + 1, blockers=[])
        (subject.folder / build.critique).unlink(missing_ok=True)  # one written beforehand is not a critic's
        return build, []
    faults, rejected = review.judgements(subject, [build.critique])
    if faults:
        return build, faults
    if rejected and build.round < MOST_ROUNDS:
        return replace(build, step="refiner", blockers=[]), []
    left = [f"After {MOST_ROUNDS} rounds of debate, {build.critique} still has blocking findings."] if rejected else []
    return replace(build, step="settled", history=[*build.history, *left]), []
