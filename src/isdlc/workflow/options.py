"""What a build is asked for."""

from typing import NamedTuple

from msgspec.structs import replace

from isdlc.phases.definition import Workflow
from isdlc.project.config import Config
from isdlc.workflow.build import Modes


class Options(NamedTuple):
    workflow: str | None = None
    light: bool = False
    from_start: bool = False
    accept: bool = False
    add: bool = False
    yes: bool = False
    supervised: bool = False
    debate: bool = False
    no_debate: bool = False
    no_fan_out: bool = False
    current_branch: bool = False
    base_branch: str = ""  # of a worktree, which starts detached
    unattended: bool = False
    may_ask: bool = False
    by_person: bool = False

    def modes(self, settings: Config) -> Modes:
        debate = not self.no_debate and (self.debate or (settings.build.debate and not self.light))
        return Modes(self.supervised or settings.build.supervised, debate, not self.no_fan_out)

    def trimmed(self, workflow: Workflow) -> Workflow:
        return replace(workflow, phases=tuple(phase for phase in workflow.phases if phase.light or not self.light))
