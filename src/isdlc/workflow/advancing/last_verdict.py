"""A gate's last verdict, which stands while nothing that the gate reads has changed.

It spares a repeated `advance` or `gate-check` the whole gate. No build moves forward on it: a pass is judged anew.
"""

from contextlib import suppress
from pathlib import Path
from zlib import crc32

import msgspec
from msgspec.structs import replace

from isdlc.gates.blocker import Blocker
from isdlc.project.by_products import is_by_product
from isdlc.project.files import write_atomic
from isdlc.project.layout import CACHE, HOME, META, Project, is_own_document
from isdlc.project.locks import locked
from isdlc.project.stamps import installation, stamp
from isdlc.project.uncommitted import Enquiry
from isdlc.workflow.build import Build, Strikes

_FILE = f"{CACHE}/verdict.json"
# These may be mended in files that git ignores, where no change would be seen.
_BEYOND_THE_TREE = ("file-unknown", "citation-unknown", "work-uncommitted", "tree-unstable")


class Finding(msgspec.Struct):
    blockers: list[Blocker]
    failed: str  # the earliest phase whose checks do not hold
    attention: list[str]
    is_conclusive: bool = True  # no run behind it would be made again


class LastVerdict:
    def __init__(self, project: Project, build: Build, enquiry: Enquiry | None = None) -> None:
        self._project = project
        self._build = build
        self._path = project.root / _FILE
        self._inputs = _inputs(project, build, enquiry or Enquiry(project.root))

    def recall(self) -> Finding | None:
        with suppress(OSError, msgspec.DecodeError):
            inputs, finding = msgspec.json.decode(self._path.read_bytes(), type=tuple[list[str], Finding])
            if self._inputs and inputs == self._inputs:
                return finding
        return None

    def keep(self, finding: Finding) -> None:
        """Unless something changed while the gate ran, for then it is not known which version was judged."""
        is_settled = finding.is_conclusive and not any(blocker.code in _BEYOND_THE_TREE for blocker in finding.blockers)
        if (
            is_settled
            and self._inputs
            and self._inputs == _inputs(self._project, self._build, Enquiry(self._project.root))
        ):
            with locked(self._project, "verdict"):
                write_atomic(self._path, msgspec.json.encode((self._inputs, finding)))


def forget_verdict(project: Project) -> None:
    (project.root / _FILE).unlink(missing_ok=True)


def _inputs(project: Project, build: Build, enquiry: Enquiry) -> list[str]:
    """The build, the commit, every uncommitted change, the artifacts and the briefs. Empty where that is not all."""
    now, root = enquiry.answer(), project.root
    checks_an_installation = any("upgraded" in phase.checks for phase in build.phases)
    if not (now and now.is_on(build.branch)) or now.has_edited_submodule or checks_an_installation:
        return []
    found = list(map(ascii, now.head))
    changes = now.changed | {path: path for path in now.untracked if not is_by_product(path)}
    left_alone = set(build.checkpoints.left_alone)
    for path, change in changes.items():
        if not is_own_document(path):
            found.append(ascii(change) + ("" if path in left_alone else _fingerprint(root / path)))
    for folder in (project.item_dir(build.item), project.root / HOME / "briefs"):
        found += [ascii(file) + _fingerprint(file) for file in sorted(folder.rglob("*")) if file.name != META]
    judged = replace(build, blockers=[], strikes=Strikes(), waiting="")  # less what a refusal itself changes
    return [*found, f"{installation()} {msgspec.json.encode(judged).decode()}"]


def _fingerprint(file: Path) -> str:
    """The stamp tells a new mode; the checksum tells an edit where a file system's clock is coarse."""
    link = ascii(file.readlink()) if file.is_symlink() else ""
    return f" {link} {stamp(file)} {crc32(file.read_bytes()) if file.is_file() else ''}"
