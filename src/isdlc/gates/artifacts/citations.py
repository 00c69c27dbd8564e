"""The lines of code that a document cites are real."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import PureWindowsPath

from isdlc.gates.artifacts.markdown import Block
from isdlc.gates.blocker import Blocker
from isdlc.gates.subject import Subject
from isdlc.project.kinds import is_source
from isdlc.scan.files import project_files

CITATION = r"(?<![\w/.:@-])((?:[\w.-]+/)*[\w.-]+\.[A-Za-z]\w*)(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?"


def check_citations(
    subject: Subject, name: str, blocks: Iterable[Block], *, may_be_examples: bool = False
) -> Iterator[Blocker]:
    """Where the text gives example values, a file that the project does not have is taken for one."""
    text = "\n".join(block.text for block in blocks)
    for path, first, last in dict.fromkeys(re.findall(CITATION, text)):
        if "/" not in path and not is_source(path):  # such as `example.com:443`
            continue
        line = max(int(first), int(last or 0))
        length = _length_by_any_path(subject, path)
        if length is None and may_be_examples:
            continue
        if length is None or not 1 <= line <= length:
            fault = "there is no such file" if length is None else f"that file has {length} lines"
            message = f"{subject.path(name)} cites {path}:{line}, but {fault}."
            yield Blocker("citation-unknown", message, "Open the file and cite what is there, or drop the citation.")


def is_outside(path: str) -> bool:
    return posixpath.normpath(path).split("/")[0] == ".." or bool(PureWindowsPath(path).anchor)


def length_of(subject: Subject, path: str) -> int | None:
    """The most lines that the file has had. A document describes the code before the build, which may have cut it."""
    file = subject.project.root / path
    lengths = []
    if len(path) < 255 and file.is_file():
        lengths.append(len(file.read_bytes().splitlines()))
    # What is on disk stands for the work, unless the work is on another branch.
    if (work := subject.work) and (work.executor.checkout.tree != work.head or path in work.changes):
        lengths += [len(text.splitlines()) for text in work.texts(work.base, path) if text is not None]
    return max(lengths, default=None)


def _length_by_any_path(subject: Subject, path: str) -> int | None:
    """People leave out a path's leading folders."""
    length = None if is_outside(path) else length_of(subject, path)
    if length is not None:
        return length
    known = project_files(subject.project.root)
    if work := subject.work:
        known += work.changes
    return max((length_of(subject, name) or 0 for name in known if name.endswith(f"/{path}")), default=None)
