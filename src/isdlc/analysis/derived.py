"""What the engine itself writes when a phase passes."""

import json

from isdlc.backlog.draft import read_draft
from isdlc.backlog.meta import Meta
from isdlc.gates.artifacts import requirements
from isdlc.gates.subject import Subject
from isdlc.project.files import read_text, write_atomic
from isdlc.project.text import inline, table_row

QUICK_SCAN = "quick-scan.md"
_FILES_SHOWN = 6


def write_quick_scan(subject: Subject) -> str:
    """Returns the item's scope."""
    from isdlc.scan.survey import survey

    subject.project.tell("scanning the code")
    found = survey(subject.project, _request(subject), _FILES_SHOWN, subject.slug)
    rows = [table_row(f"`{match.path}`", f"{match.score:.0%}", match.why) for match in found.files]
    parts = [
        f"# Quick scan\n\nScope: {found.scope}. Ranked with no model, so open the files to be sure.",
        "\n".join(["| File | Score | Why |", "|---|---|---|", *rows]) if rows else "No file matches the request.",
        *(inline(f"{label}: {', '.join(f'`{path}`' for path in paths)}") for label, paths in found.around().items()),
        *found.overlaps,
    ]
    write_atomic(subject.folder / QUICK_SCAN, "\n\n".join(parts) + "\n")
    subject.attention += found.overlaps
    return found.scope


def extend_quick_scan(subject: Subject) -> None:
    """The criteria often name what the request did not. What is there stays, as it may have been refined."""
    from isdlc.scan.survey import survey

    path = subject.folder / QUICK_SCAN
    text = read_text(path) if path.exists() else "# Quick scan\n"
    criteria = "\n".join(criterion.text for criterion in requirements.criteria(subject))
    found = survey(subject.project, f"{_request(subject)}\n{criteria}", 3, subject.slug)
    if new := [
        f"- {inline(f'`{m.path}`: {m.why}')}"
        for m in found.files
        if f"| `{m.path}`" not in text and f"- `{m.path}`" not in text
    ]:
        write_atomic(path, "\n".join([text, "The criteria also point to:", "", *new, ""]))


def _request(subject: Subject) -> str:
    return read_draft(subject.project, subject.slug).removeprefix("# ").strip() or subject.slug


def write_user_stories(subject: Subject) -> None:
    stories = [
        story._asdict() | {"criteria": [{"id": one.id, "text": one.text} for one in story.criteria]}
        for story in requirements.stories(subject)
    ]
    document = json.dumps({"version": 1, "stories": stories}, indent=2, ensure_ascii=False)
    write_atomic(subject.folder / "user-stories.json", document + "\n")


def write_uncovered(subject: Subject, meta: Meta) -> None:
    from isdlc.gates.code.coverage import source_hits

    hits = source_hits(subject.code, subject.code.checkpoints.base)
    wanted = {file: lines for file, lines in hits.items() if (meta.text("target") or "") in file}
    missed = {file: [line for line, ran in sorted(lines.items()) if not ran] for file, lines in wanted.items()}
    worst = sorted(filter(missed.get, missed), key=lambda file: -len(missed[file]))[:15]
    rows = [
        table_row(f"`{file}`", f"{len(missed[file])} of {len(wanted[file])}", _ranges(missed[file])) for file in worst
    ]
    write_atomic(
        subject.folder / "uncovered.md", "\n".join(["| File | Never run | Lines |", "|---|---|---|", *rows, ""])
    )


def _ranges(lines: list[int]) -> str:
    known = set(lines)
    starts, ends = [n for n in lines if n - 1 not in known], [n for n in lines if n + 1 not in known]
    return ", ".join([f"{a}-{b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True)][:30])


def write_usage(subject: Subject, meta: Meta) -> None:
    from isdlc.scan.stack import dependency

    root, target = subject.project.root, meta.text("target") or ""
    name = dependency.name_of(target)
    installed = meta.table("upgrade").get("installed") or dependency.installed_version(root, name)
    meta.merge("upgrade", name=name, installed=installed)
    parts = [f"# Upgrade {inline(target)}", f"Installed: {installed or 'as declared'}"]
    for label, found in (("Declared", dependency.declarations(root, name)), ("Imported", dependency.uses(root, name))):
        more = [f"- and {len(found) - 40} more"] if len(found) > 40 else []
        parts.append(
            "\n".join([f"## {label}\n", *([f"- {inline(line)}" for line in found[:40]] or ["Nowhere."]), *more])
        )
    write_atomic(subject.folder / "usage.md", "\n\n".join(parts) + "\n")
