"""Phase 02: the files that the work will touch, and that the analysis cites, are real."""

import posixpath
import re
from collections.abc import Iterator

from isdlc.gates.artifacts.citations import check_citations, is_outside, length_of
from isdlc.gates.blocker import Blocker
from isdlc.gates.subject import Subject
from isdlc.project.layout import IMPACT

_NEW = r"(?i)\W*(?:new|created?|add(?:ed)?)(?:\s+file)?\s*(?:$|[^\w\s])"


def planned(subject: Subject) -> dict[str, bool]:
    """Each file in the table, and whether it is marked new."""
    files: dict[str, bool] = {}
    for row in subject.blocks(IMPACT):
        if cell := row.cell("files?|paths?"):
            change = row.cell("changes?|action|status|type")
            new = "(new)" in cell.text.lower() or bool(change and re.match(_NEW, change.text))
            for name in cell.names():
                path = re.sub(r"(?i)\s*\(new\)|:\d+(-\d+)?$|::.*", "", name).replace("\\", "/")
                files[posixpath.normpath(path)] = new or files.get(posixpath.normpath(path), False)
    return files


def check(subject: Subject) -> Iterator[Blocker]:
    files = planned(subject)
    if not files:
        fix = "Add a table with the columns File, Change and Why, and a row for each file."
        yield subject.malformed(IMPACT, "names no files", fix)
    for path, new in files.items():
        if is_outside(path):
            yield subject.malformed(IMPACT, f"names {path}, outside the project", "Give paths from its root.")
        elif not new and not (subject.project.root / path).is_dir() and length_of(subject, path) is None:
            fix = "Correct the path, or put `new` in its Change column."
            yield Blocker("file-unknown", f"{subject.path(IMPACT)} names {path}, which does not exist.", fix)
    yield from check_citations(subject, IMPACT, subject.blocks(IMPACT))
