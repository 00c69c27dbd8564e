"""A workflow is data: ordered phases, each with its brief, what it may write and its checks."""

from typing import Annotated, Literal

from msgspec import Meta

from isdlc.project.config import Section, read_toml
from isdlc.project.content import content_path
from isdlc.project.layout import Project


class Phase(Section, frozen=True):
    id: Annotated[str, Meta(pattern=r"^[\w-]+$")]  # also the name of its brief
    title: str
    analysis: bool = False  # shared with `analyze`
    light: bool = True  # kept by --light
    auto: bool = False  # the engine tries the gate before it asks anyone
    writes: Literal["documents", "tests", "code"] = "documents"
    reads: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    derives: Literal["", "quick-scan", "user-stories", "file-digests"] = ""
    back_to: str = ""  # where a rejection sends the work


class Workflow(Section, frozen=True):
    label: str
    branch: str
    phases: Annotated[tuple[Phase, ...], Meta(min_length=1)]
    version: Literal[1] = 1


def load_workflow(project: Project, name: str = "feature") -> Workflow:
    return read_toml(content_path(project, f"workflows/{name}.toml"), Workflow)
