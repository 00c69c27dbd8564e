import msgspec
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from isdlc.gates.blocker import Blocker
from isdlc.gates.record import Checkpoints
from isdlc.phases.definition import Workflow
from isdlc.project.config import Config
from isdlc.project.content import PACKAGED
from isdlc.project.toml_files import read_toml
from isdlc.workflow import transitions
from isdlc.workflow.build import Approval, Build

NAMES = ("type", "id", "item", "title", "branch", "base_branch", "base_commit", "started_at")
NEW = Build(
    **dict.fromkeys(NAMES, "x"),
    unattended=True,
    workflow=read_toml(PACKAGED / "workflows/feature.toml", Workflow),
    settings=Config(),
    articles=[],
    checkpoints=Checkpoints("base", "base", 0, 0, [], [], red="red"),
)
ORDER = [phase.id for phase in NEW.phases]
refusals = st.tuples(st.sampled_from(["test-failing", "artifact-missing", "review-finding"]), st.integers(0, 8))


@given(st.lists(st.just("pass") | refusals, max_size=40))
def test_no_sequence_skips_a_phase_or_outruns_the_limits(events):
    build = NEW
    for event in events:
        before = build.position
        if build.waiting:
            build = transitions.approved(build, Approval(build.waiting, "someone", "now", "", "a terminal", "tree"))
            assert (build.position, build.waiting) == (before, "")
        elif event == "pass" and not build.at_last_phase:
            build = transitions.passed(build, build.phase, "now")
            assert (build.position, build.blockers) == (before + 1, [])
        elif event != "pass":
            code, earlier = event
            build = transitions.refused(build, [Blocker(code, str(earlier), "")], build.phases[min(earlier, before)])
            assert build.position == before or (ORDER[before] == "08-code-review" and build.phase.writes == "code")
        assert list(build.passed) == ORDER[: build.position]
        assert build.waiting or (build.strikes.red_runs < 10 and build.strikes.same_failures < 3)
    assert msgspec.json.decode(msgspec.json.encode(build), type=Build) == build


def test_ten_different_red_runs_hand_over_to_a_person():
    build = replace(NEW, passed=dict.fromkeys(ORDER[:6], "then"))
    for number in range(10):
        assert not build.waiting
        build = transitions.refused(build, [Blocker("test-failing", f"assert {number} == 99", "")], build.phase)
    assert "10 times" in build.waiting
