"""`discover`: describes the project from its files, and offers a way to make the constitution its own."""

from typing import NamedTuple

from isdlc.hosts.drafts import fill_in_test_command
from isdlc.hosts.init import init
from isdlc.hosts.placing import Piece, edit_notes, place
from isdlc.phases.briefs import ASKING, Audience
from isdlc.project.constitution import constitution_path, is_template
from isdlc.project.content import filled
from isdlc.project.errors import Refusal
from isdlc.project.files import read_text, write_atomic
from isdlc.project.layout import CONSTITUTION, OVERVIEW, Project
from isdlc.project.locks import locked
from isdlc.project.text import inline
from isdlc.runners.table import by_hand
from isdlc.scan.stack import overview
from isdlc.scan.stack.detect import detect

PROPOSAL = "docs/isdlc/constitution.proposed.md"


class Discovery(NamedTuple):
    facts: dict[str, list[str]]
    written: list[str]
    notes: list[str]


def discover(project: Project) -> Discovery:
    stack = detect(project.root)
    facts = {
        "languages": stack.languages,
        "frameworks": overview.frameworks(project.root, stack.files),
        "layout": [f"{folder} ({count})" for folder, count in overview.layout(stack.files).items()],
        "entry_points": overview.entry_points(project.root, stack.files),
        "tests": list(map(by_hand, stack.suites)),
        "lint": [found.lint for _, found in stack.checkers if found.lint],
        "types": [found.types for _, found in stack.checkers if found.types],
    }
    completed = fill_in_test_command(project, stack)
    setup = init(project, ["none"])
    page = Piece(OVERVIEW, "# This project\n\n" + "".join(f"- {inline(line)}\n" for line in describe(facts)))
    with locked(project, "setup"):
        written = place(project, [page])
    return Discovery(facts, [*completed, *setup.written, *written], [*setup.notes, *edit_notes(project, [page])])


def describe(facts: dict[str, list[str]]) -> list[str]:
    return [
        f"{name.replace('_', ' ').capitalize()}: {', '.join(found) or 'none found'}" for name, found in facts.items()
    ]


def refinement_brief(project: Project, audience: Audience) -> str:
    places = {"constitution": CONSTITUTION, "overview": OVERVIEW, "proposal": PROPOSAL}
    return filled(project, "briefs/constitution.md", **places, asking=ASKING[audience]).strip()


def proposed_change(project: Project) -> str:
    from difflib import unified_diff

    file = project.root / PROPOSAL
    if not file.exists() or is_template(read_text(file)):
        raise Refusal("ERR-INIT-003", f"{PROPOSAL} is missing or has no rules.", "Run `isdlc discover --refine`.")
    old, new = (read_text(path).splitlines() for path in (constitution_path(project), file))
    return "\n".join(unified_diff(old, new, CONSTITUTION, PROPOSAL, lineterm="", n=1))


def accept_proposal(project: Project) -> None:
    proposed_change(project)
    with locked(project, "setup"):
        write_atomic(project.root / CONSTITUTION, read_text(project.root / PROPOSAL))
        (project.root / PROPOSAL).unlink()
