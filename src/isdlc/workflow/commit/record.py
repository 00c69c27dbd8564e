"""The files that an item's record names: in its plan, its test strategy, or the worker's list where it has no plan."""

import posixpath
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property

from isdlc.gates.artifacts.impact import planned
from isdlc.gates.artifacts.strategy import strategy_of
from isdlc.gates.subject import Subject, Unreadable
from isdlc.phases.definition import Workflow, load_workflow
from isdlc.phases.steps import load_steps
from isdlc.project.layout import DRAFT, EVIDENCE, IMPACT, ITEMS, META, NEW_FILES, REPORT
from isdlc.proof.names import file_of

# What the engine and the briefs put in an item's folder, beyond what the phases and steps declare.
_DOCUMENTS = (
    META,
    DRAFT,
    EVIDENCE,
    REPORT,
    NEW_FILES,
    "user-stories.json",
    "quick-scan.md",
    "uncovered.md",
    "usage.md",
    "decisions.md",
    "interview.md",
    "findings.md",
    "code-review-report.md",
    "earlier-review-*.md",
    "review-parts/*.md",
    "critiques/*.md",
)


class Record:
    def __init__(self, subject: Subject, workflow: Workflow) -> None:
        self._subject = subject
        self._workflow = workflow
        self.folder = f"{ITEMS}/{subject.slug}/"

    @cached_property
    def plan(self) -> list[str]:
        """Empty until there is a plan that can be read."""
        with suppress(Unreadable):
            if self._subject.has("impact"):
                return list(planned(self._subject))
            cells = (
                cell for block in self._subject.blocks(NEW_FILES) if block.kind != "heading" for cell in block.cells
            )
            return [posixpath.normpath(name.replace("\\", "/")) for cell in cells for name in cell.names()]
        return []

    @property
    def has_plan(self) -> bool:
        return self._subject.has("impact") and bool(self.plan)

    @cached_property
    def _named(self) -> set[str]:
        tests: list[str] = []
        with suppress(Unreadable):
            strategy = strategy_of(self._subject)
            tests = [*strategy.named, *strategy.declared.changed]
        return {*self.plan, *(posixpath.normpath(file_of(test)) for test in tests)}

    def names(self, path: str) -> bool:
        return path in self._named

    def covers(self, path: str) -> bool:
        """Whether it is named, or lies in a folder or fits a pattern that is. The whole project is no such folder."""
        groups = (name for name in self.plan if name.strip("./*"))
        return self.names(path) or any(path.startswith(f"{name}/") or fnmatchcase(path, name) for name in groups)

    def is_document(self, path: str) -> bool:
        """Whether a file in the item's folder is one of ours, and not something that its owner keeps there."""
        name = path.removeprefix(self.folder)
        if self.names(path) or _fits(name, _DOCUMENTS) or _fits(name, _files_of(self._workflow)):
            return True
        return _fits(name, self._documents_of_analysis)

    @cached_property
    def _documents_of_analysis(self) -> tuple[str, ...]:
        """An item may have been analyzed in full, and then built by a shorter workflow."""
        project = self._subject.project
        outputs = (name for step in load_steps(project) for name in step.outputs)
        return (*_files_of(load_workflow(project)), *outputs)

    @property
    def how_to_name(self) -> str:
        if self._subject.has("impact"):
            return f"add a row for it to the table of files in {self._subject.path(IMPACT)}"
        return f"list it in {self._subject.path(NEW_FILES)}, as a line such as `- path/to/file`"


def _files_of(workflow: Workflow) -> tuple[str, ...]:
    return tuple(name for phase in workflow.phases for name in (*phase.produces, *phase.reads))


def _fits(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) or name.startswith(f"{pattern.rstrip('/')}/") for pattern in patterns)
