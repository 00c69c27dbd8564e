"""Copies of a repository for tests to run in. They are kept, and brought to each tree by writing what differs."""

import getpass
import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count, islice
from pathlib import Path

from isdlc.project import git
from isdlc.project.errors import Refusal
from isdlc.project.locks import locked_file
from isdlc.project.uncommitted import read_index
from isdlc.project.worktrees import git_folder, shared_git_folder
from isdlc.proof.lending import lend, local_files

_MOST_NEIGHBOURS = 300
_KEPT_SECONDS = 7 * 86_400
_OWNER = "checkout"  # a file that names the checkout whose copies lie beside it
# The user's settings for their own checkout, which would leave files out of a copy or write beyond it.
_PLAIN = ("core.splitIndex", "core.sparseCheckout", "core.fsmonitor", "core.untrackedCache", "core.ignoreStat")


@contextmanager
def copy_of(top: Path, tree: str, lent: Iterable[str], overlaid: Sequence[str] = ()) -> Iterator[Path]:
    """The repository's top in a copy that nobody else is using.

    `lent` are paths from the top that git does not hold. `overlaid` are lent even where the tree has its own.
    """
    with _free_slot(top) as slot:
        copy = slot / "around" / top.name
        _write_out(top, tree, copy, slot)
        _link_neighbours(top, copy, slot)
        _discard((copy / path for path in overlaid if (copy / path).is_file()), slot)
        given = lend(top, copy, [*lent, *overlaid])
        try:
            yield copy
        finally:
            _discard((copy / path for path in given), slot)  # some, such as `.env`, are secret


def number_of(copy: Path) -> str:
    """Copies that are in use at one time have different numbers."""
    return copy.parents[1].name


@contextmanager
def _free_slot(top: Path) -> Iterator[Path]:
    pool = _pool_of(top)
    with ExitStack() as stack:
        for number in count():
            with suppress(Refusal):
                stack.enter_context(locked_file(pool / f"{number}.lock", "copy", wait=0))
                break
        yield pool / str(number)


def _pool_of(top: Path) -> Path:
    """Outside the checkout, since runners pass over what is under `.git`, and look for settings in parent folders."""
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    home = Path(tempfile.gettempdir()).resolve() / f"isdlc-copies-{user}"
    home.mkdir(mode=0o700, exist_ok=True)
    if hasattr(os, "getuid") and home.lstat().st_uid != user:
        raise Refusal("ERR-TEST-001", f"{home} belongs to another user.", "Remove it, or set TMPDIR.")
    pool = home / hashlib.sha256(os.fsencode(top.resolve())).hexdigest()[:12]
    if not pool.exists():
        _discard([owner.parent for owner in home.glob(f"*/{_OWNER}") if _is_abandoned(owner)], home)
        pool.mkdir(exist_ok=True)
    (pool / _OWNER).write_bytes(os.fsencode(top.resolve()))
    return pool


def _is_abandoned(owner: Path) -> bool:
    with suppress(OSError):
        checkout = owner.read_bytes()  # which is empty while another command is writing it
        return owner.stat().st_mtime < time.time() - _KEPT_SECONDS or bool(checkout and not os.path.exists(checkout))
    return False


def _write_out(top: Path, tree: str, copy: Path, slot: Path) -> None:
    """With its submodules, and with nothing that an earlier run left but bytecode."""
    copy.mkdir(parents=True, exist_ok=True)
    index = slot / f"index-{hashlib.sha256(os.fsencode(copy)).hexdigest()[:12]}"
    index.with_name(f"{index.name}.lock").unlink(missing_ok=True)  # of a command that was killed
    # The checkout's own git writes the files, since it has the filters, such as that of LFS.
    places = (f"--git-dir={git_folder(top)}", f"--work-tree={copy}")
    settings = [word for name in _PLAIN for word in ("-c", f"{name}=false")]

    def in_copy(*arguments: str) -> list[str]:
        return git.split(git.git(copy, *places, *settings, *arguments, index=index))

    _discard([copy / ".git"], slot)
    if index.exists():
        drop_bytecode(copy, in_copy("diff-index", "-z", "--name-only", "--ignore-submodules", tree))
    in_copy("read-tree", "--reset", "-u", "--no-recurse-submodules", tree)
    strays = (copy / path for path in in_copy("ls-files", "-z", "--others", "--directory"))
    _discard((stray for stray in strays if stray.name != "__pycache__"), slot)
    _link_repository(top, copy, index)
    for path in read_index(copy).submodules if (copy / ".gitmodules").exists() else ():
        if (top / path / ".git").exists():
            commit = git.git(top, "rev-parse", f"{tree}:{path}")
            if not git.commit_of(top / path, commit):
                fix = f"Run `git -C {path} fetch`."
                raise Refusal("ERR-GIT-002", f"The submodule {path} does not have the commit {commit[:12]}.", fix)
            _write_out(top / path, commit, copy / path, slot)
            (copy / path / ".git/HEAD").write_text(f"{commit}\n", encoding="ascii")
            lend(top / path, copy / path, local_files(top / path))


def _link_repository(top: Path, copy: Path, index: Path) -> None:
    """Make the copy a repository that reads the checkout's history, since tests ask git things."""
    head, shared = git.git(top, "rev-parse", "HEAD"), shared_git_folder(top)
    git.git(copy, "init", "--quiet", "--template=", f"--object-format={'sha1' if len(head) == 40 else 'sha256'}")
    own = copy / ".git"
    shutil.copy2(index, own / "index")
    (own / "objects/info/alternates").write_bytes(os.fsencode(shared / "objects") + b"\n")
    (own / "HEAD").write_text(f"{head}\n", encoding="ascii")
    tags = git.git(top, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    (own / "packed-refs").write_bytes(os.fsencode(tags and f"{tags}\n"))
    if (shared / "shallow").exists():
        shutil.copy(shared / "shallow", own)


def _link_neighbours(top: Path, copy: Path, slot: Path) -> None:
    """Dependencies may be found by a path that leads out of the repository."""
    _discard([entry for entry in copy.parent.iterdir() if entry != copy and not entry.is_symlink()], slot)
    neighbours = list(islice(top.parent.iterdir(), _MOST_NEIGHBOURS + 1))
    for neighbour in neighbours if len(neighbours) <= _MOST_NEIGHBOURS else ():
        with suppress(OSError):
            if neighbour.name not in (top.name, ".git"):
                (copy.parent / neighbour.name).symlink_to(neighbour, neighbour.is_dir())


def _discard(paths: Iterable[Path], near: Path) -> None:
    """Files, links and folders alike, even read-only ones."""
    with tempfile.TemporaryDirectory(dir=near, ignore_cleanup_errors=True) as trash:
        for number, path in enumerate(paths):
            with suppress(OSError):
                if path.is_dir() and not path.is_symlink():
                    path.chmod(0o700)
                path.rename(Path(trash, str(number)))


def drop_bytecode(root: Path, paths: Iterable[str]) -> None:
    """Python trusts bytecode whose source has the same size and second, which a quick edit can have."""
    for file in (root / path for path in paths):
        if file.suffix == ".py" and (cache := file.parent / "__pycache__").is_dir():
            for compiled in cache.iterdir():
                if compiled.name.startswith(f"{file.stem}."):
                    compiled.unlink(missing_ok=True)
