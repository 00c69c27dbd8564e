"""Phase 02: the files that the work will touch, and that the analysis cites, are real."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PureWindowsPath

from isdlc.gates.blocker import Blocker
from isdlc.gates.subject import Subject
from isdlc.project.layout import IMPACT
from isdlc.scan.files import project_files
from isdlc.scan.kinds import is_source

CITATION = r"(?<![\w/.:@-])((?:[\w.-]+/)*[\w.-]+\.[A-Za-z]\w*):(\d{1,9})(?:-(\d{1,9}))?"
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
        if _is_outside(path):
            yield subject.malformed(IMPACT, f"names {path}, outside the project", "Give paths from its root.")
        elif not new and not (subject.project.root / path).is_dir() and _length(subject, path) is None:
            fix = "Correct the path, or put `new` in its Change column."
            yield Blocker("file-unknown", f"{subject.path(IMPACT)} names {path}, which does not exist.", fix)
    text = "\n".join(block.text for block in subject.blocks(IMPACT))
    for path, first, last in dict.fromkeys(re.findall(CITATION, text)):
        if "/" in path or is_source(path):  # and so not `example.com:443`
            yield from _check_citation(subject, path, max(int(first), int(last or 0)))


def _check_citation(subject: Subject, path: str, line: int) -> Iterator[Blocker]:
    length = None if _is_outside(path) else _length(subject, path)
    if length is None:
        longer = [name for name in project_files(subject.project.root) if name.endswith(f"/{path}")]
        length = max((_length(subject, name) or 0 for name in longer), default=None)
    if length is None or not 1 <= line <= length:
        fault = "there is no such file" if length is None else f"that file has {length} lines"
        message = f"{subject.path(IMPACT)} cites {path}:{line}, but {fault}."
        yield Blocker("citation-unknown", message, "Open the file and cite what is there, or drop the citation.")


def _is_outside(path: str) -> bool:
    return posixpath.normpath(path).split("/")[0] == ".." or bool(PureWindowsPath(path).anchor)


def _length(subject: Subject, path: str) -> int | None:
    """In lines. The analysis describes the code before the build, which may since have cut or removed it."""
    file = subject.project.root / path
    lengths = [len(file.read_bytes().splitlines())] if len(path) < 255 and file.is_file() else []
    work = subject.work
    if work and path in work.changes_since(work.checkpoints.base):
        before = work.source(work.checkpoints.base, path)
        lengths += [] if before is None else [len(before.splitlines())]
    return max(lengths, default=None)
