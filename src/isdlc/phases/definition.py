"""A workflow is data: ordered phases, each with its brief, what it may write and its checks."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, field

from isdlc.project.content import PACKAGED, content_files, content_path
from isdlc.project.errors import Refusal
from isdlc.project.layout import HOME, Project
from isdlc.project.toml_files import Section, read_toml, validated

Name = Annotated[str, Meta(pattern=r"^\w[\w-]*$")]
Inside = Annotated[str, Meta(pattern=r"^(?!.*\.\.)\w[\w./ -]*$")]  # a path in the item's folder


class Phase(Section, frozen=True):
    id: Name
    title: str
    brief: Name | None = None  # by default its id
    analysis: bool = False  # shared with `analyze`
    light: bool = True  # kept by --light
    auto: bool = False  # the engine tries the gate before it asks anyone
    debate: bool = False  # criticised under --debate
    approval: bool = False  # always waits for a person
    writes: Literal["documents", "tests", "code"] = "documents"
    reads: tuple[Inside, ...] = ()
    produces: tuple[Inside, ...] = ()
    checks: tuple[str, ...] = ()
    run: tuple[str, ...] = ()  # commands that must pass
    tools: tuple[str, ...] = ()  # more commands that a headless agent may run
    derives: Literal["", "quick-scan", "user-stories", "file-digests", "uncovered", "usage"] = ""
    focus: str = ""  # what its review looks for
    back_to: str = ""  # where a rejection sends the work

    @property
    def template(self) -> str:
        return f"briefs/{self.brief or ('automatic' if self.needs_no_worker else self.id)}.md"

    @property
    def needs_no_worker(self) -> bool:
        return self.auto and not (self.checks or self.run or self.produces)


class Workflow(Section, frozen=True):
    phases: Annotated[tuple[Phase, ...], Meta(min_length=1)]
    label: Annotated[str, Meta(pattern=r"^[A-Z]+$")] = "REQ"
    branch: Name = "feature"
    documents: dict[str, Inside] = field(default_factory=dict)  # where a check's usual artifact has another name
    version: Literal[1] = 1


def workflow_names(project: Project) -> list[str]:
    return sorted({file.stem for file in content_files(project, "workflows/*.toml")})


def load_workflow(project: Project, name: str = "feature") -> Workflow:
    path = content_path(project, f"workflows/{name}.toml")
    if not path.is_file() or not name.replace("-", "_").isidentifier():
        known = workflow_names(project)
        raise Refusal("ERR-CONFIG-002", f'There is no workflow "{name}".', f"Use one of: {', '.join(known)}.")
    table = read_toml(path, dict[str, Any])
    if isinstance(table.get("phases"), list):
        source = (
            PACKAGED / "workflows/feature.toml"
            if name == "feature"
            else content_path(project, "workflows/feature.toml")
        )
        usual = {p.get("id"): p for p in (table if source == path else read_toml(source, dict[str, Any]))["phases"]}
        table["phases"] = [usual.get(str(p.get("id")), {}) | p if isinstance(p, dict) else p for p in table["phases"]]
    workflow = validated(path, table, Workflow)
    if not path.is_relative_to(PACKAGED):
        _check_references(project, path, workflow)
    return workflow


def _check_references(project: Project, path: Path, workflow: Workflow) -> None:
    from isdlc.gates.checks import CHECKS, NEEDS

    earlier: list[str] = []
    checked: list[str] = []
    for index, phase in enumerate(workflow.phases):
        checked += phase.checks
        unknown = [name for name in phase.checks if name not in CHECKS]
        unmet = [f'"{name}" needs "{NEEDS[name]}"' for name in phase.checks if NEEDS.get(name, name) not in checked]
        faults = {
            "id": phase.id in earlier and f'"{phase.id}" is used twice',
            "checks": (unknown and f'"{unknown[0]}" is not one of {", ".join(CHECKS)}') or (unmet and unmet[0]),
            "brief": not phase.needs_no_worker
            and not content_path(project, phase.template).is_file()
            and f"there is no {HOME}/{phase.template}",
            "back_to": phase.back_to and phase.back_to not in earlier and f'"{phase.back_to}" is not an earlier phase',
        }
        for key, fault in faults.items():
            if fault:
                raise Refusal(
                    "ERR-CONFIG-001", f"{path} is not valid: {fault} - at `$.phases[{index}].{key}`", "Mend it."
                )
        earlier.append(phase.id)
    if any(phase.writes == "code" for phase in workflow.phases) and "green" not in checked:
        message = f'{path} is not valid: it writes code, and no phase has "green" - at `$.phases[].checks`'
        raise Refusal("ERR-CONFIG-001", message, "Add that check, or the work could finish with failing tests.")
