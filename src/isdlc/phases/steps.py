"""The roundtable's steps: Markdown files, found by name, each a stop within a phase."""

import re
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from isdlc.backlog.meta import PLANNED, Meta
from isdlc.phases.conditions import Condition, holds, parse_condition
from isdlc.phases.definition import Phase
from isdlc.project.content import PACKAGED, content_files
from isdlc.project.frontmatter import Page, read_pages
from isdlc.project.layout import Project

DEPTHS = ("brief", "standard", "deep")
PERSONAS = ("business-analyst", "solutions-architect", "system-designer")
_DEPTH_OF_SCOPE = {"small": "brief", "medium": "standard", "large": "deep"}
_KEYS = ("step_id", "title", "persona", "depth", "outputs", "depends_on", "skip_if")


class Step(NamedTuple):
    id: str
    title: str
    persona: str
    depth: str
    outputs: list[str]
    depends_on: list[str]
    skip_if: Condition
    page: Page

    def guidance(self) -> str:
        """Its text, less the sections for other depths."""
        others = "|".join(depth for depth in DEPTHS if depth != self.depth)
        text = re.sub(rf"(?ims)^## (?:{others})(?: mode)?[ \t]*$.*?(?=^## |\Z)", "", self.page.body)
        return re.sub(rf"(?im)^## {self.depth}(?: mode)?\s*\n", "", text).strip()

    def questions(self) -> list[str]:
        section = re.search(r"(?ims)^## Questions\s*$(.*?)(?=^## |\Z)", self.page.body)
        return re.findall(r"(?m)^(?:[-*+]|\d+\.) +(.+)", section[1]) if section else []


def load_steps(project: Project) -> list[Step]:
    """In order of file name, except that each comes after those that it depends on."""
    files = {file.name: file for file in content_files(project, "steps/**/*.md")}
    steps: dict[str, Step] = {}
    for step in map(_parse, read_pages(project, [files[name] for name in sorted(files)])):
        if twin := steps.get(step.id):
            ours, theirs = (twin, step) if twin.page.path.is_relative_to(PACKAGED) else (step, twin)
            raise theirs.page.fault(
                "step_id", f"{step.id} is taken; to replace that step, name the file {ours.page.path.name}"
            )
        steps[step.id] = step
    for step in steps.values():
        if wrong := [name for name in step.depends_on if name not in steps or name[:2] > step.id[:2]]:
            raise step.page.fault("depends_on", f"{wrong[0]} is not a step of this phase or an earlier one")
    try:
        TopologicalSorter({step.id: step.depends_on for step in steps.values()}).prepare()
    except CycleError as cycle:
        raise steps[cycle.args[1][0]].page.fault(
            "depends_on", f"there is a cycle: {' -> '.join(cycle.args[1])}"
        ) from None
    ordered: dict[str, Step] = {}
    while ready := next(
        (s for s in steps.values() if s.id not in ordered and set(s.depends_on) <= ordered.keys()), None
    ):
        ordered[ready.id] = ready
    return list(ordered.values())


def agenda(steps: list[Step], phase: Phase, meta: Meta) -> list[Step]:
    """The phase's steps that apply to this item, each at the depth that it gets."""
    scope = meta.text("scope") or ""
    override = meta.table("depth_overrides").get(phase.id)
    chosen = override if override in DEPTHS else _DEPTH_OF_SCOPE.get(scope)
    facts: dict[str, str | int] = {
        "scope": scope,
        "source": meta.text("source") or "manual",
        "type": str(meta.table("ticket").get("type") or ""),
        "priority": meta.text("priority") or "",
        "files": len(meta.table(PLANNED)),
    }
    own = (step._replace(depth=chosen or step.depth) for step in steps if step.id[:2] == phase.id[:2])
    return [step for step in own if not holds(step.skip_if, facts | {"depth": chosen or "standard"})]


def _parse(page: Page) -> Step:
    def text(key: str, allowed: str, expected: str) -> str:
        value = page.fields.get(key, "")
        if not isinstance(value, str) or not re.fullmatch(allowed, value.strip(), re.IGNORECASE):
            raise page.fault(key, f"{key} must be {expected}")
        return value.strip()

    def listed(key: str) -> list[str]:
        value = page.fields.get(key) or []
        values = [value] if isinstance(value, str) else value
        if not isinstance(values, list) or not all(re.fullmatch(r"(?!.*\.\.)\w[\w./ -]*", str(v)) for v in values):
            raise page.fault(key, f"{key} must be a list of plain names")
        return values

    if unknown := [key for key in page.fields if key not in _KEYS]:
        raise page.fault(unknown[0], f"{unknown[0]} is not one of {', '.join(_KEYS)}")
    if "outputs" not in page.fields:
        raise page.fault("outputs", "outputs is missing")
    try:
        skip_if = parse_condition(text("skip_if", ".{0,500}", "one short line"))
    except ValueError as error:
        raise page.fault("skip_if", f"in skip_if, {error}") from None
    return Step(
        text("step_id", r"0[1-4]-\w+", "a phase from 01 to 04 and a number, such as 01-05"),
        text("title", ".+", "given"),
        text("persona", "|".join(PERSONAS), f"one of {', '.join(PERSONAS)}").lower(),
        text("depth", "|".join(DEPTHS), f"one of {', '.join(DEPTHS)}").lower(),
        listed("outputs"),
        listed("depends_on"),
        skip_if,
        page,
    )
