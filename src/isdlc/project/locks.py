"""The locks under which every write is made."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from isdlc.project.errors import Refusal
from isdlc.project.layout import Project

_held: set[tuple[int, Path]] = set()  # so that a thread can enter its own lock again


def locked(project: Project, name: str, wait: float | None = 60) -> AbstractContextManager[None]:
    """Hold one of the project's locks. The system frees it if the process dies."""
    return locked_file(project.cache() / f"{name}.lock", name, wait)


@contextmanager
def locked_file(path: Path, name: str, wait: float | None) -> Iterator[None]:
    import threading

    import locket

    holder = (threading.get_ident(), path)
    if holder in _held:
        yield
        return
    lock = locket.lock_file(str(path), timeout=wait, retry_period=0.01)
    try:
        lock.acquire()
    except locket.LockError:
        raise Refusal(
            "ERR-LOCK-001",
            f"Another isdlc command is working on the {name}.",
            "Let it finish, or stop it. If it is the loop that started you, it runs the gate for you.",
        ) from None
    _held.add(holder)
    try:
        yield
    finally:
        _held.remove(holder)
        lock.release()
