"""What the engine itself writes when an analysis phase passes."""

import json

from isdlc.backlog.draft import read_draft
from isdlc.gates import requirements
from isdlc.gates.subject import Subject
from isdlc.project.files import write_atomic
from isdlc.project.text import table_row
from isdlc.scan.ranking import rank


def write_quick_scan(subject: Subject) -> None:
    matches = rank(subject.project.root, read_draft(subject.project, subject.slug))
    rows = [table_row(f"`{match.path}`", match.why) for match in matches]
    found = ["Files that share words with the request, best first.", "", "| File | Why |", "|---|---|", *rows]
    body = found if rows else ["No file shares words with the request. Start from the project's layout."]
    write_atomic(subject.folder / "quick-scan.md", "\n".join(["# Quick scan", "", *body, ""]))


def write_user_stories(subject: Subject) -> None:
    stories = [
        story._asdict() | {"criteria": [criterion._asdict() for criterion in story.criteria]}
        for story in requirements.stories(subject)
    ]
    document = json.dumps({"version": 1, "stories": stories}, indent=2, ensure_ascii=False)
    write_atomic(subject.folder / "user-stories.json", document + "\n")
