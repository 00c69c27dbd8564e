"""The results of one command's or one build's runs, a file for each."""

from collections.abc import Collection
from pathlib import Path

from isdlc.project import records
from isdlc.project.files import write_atomic
from isdlc.proof.job import Job
from isdlc.runners.results import Run


class Storage:
    def __init__(self, folder: Path, *, detached: bool = False, keeping: Collection[str] | None = None) -> None:
        """With `detached`, a long run has a process of its own, so that its result arrives even if we are killed.

        If `keeping` is given, only those trees' earlier results still count.
        """
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.detached = detached
        self.loaded: dict[str, Run] = {}  # by file
        self._keeping = keeping

    def find(self, job: Job) -> Run | None:
        """A broken run that nobody was there to hear of is told once. One of a tree that moved is never told."""
        if job.result not in self.loaded and Path(job.result).exists():
            try:
                is_wanted = (self._keeping is None or job.tree in self._keeping) and not self.collect(job).disturbed
            except (OSError, *records.MALFORMED):
                is_wanted = False
            if not is_wanted:
                self.drop(job.result)
        return self.loaded.get(job.result)

    def collect(self, job: Job) -> Run:
        """The result of a job that has been performed."""
        file = Path(job.result)
        self.loaded[job.result] = run = records.decode(file.read_bytes(), Run)
        if (run.fault and not job.may_break) or run.disturbed:
            file.unlink()
        return run

    def put(self, file: str, run: Run) -> None:
        self.loaded[file] = run
        write_atomic(Path(file), records.encode(run))

    def drop(self, file: str) -> None:
        self.loaded.pop(file, None)
        Path(file).unlink(missing_ok=True)

    def drop_all_of(self, tree: str) -> None:
        for file in self.folder.glob(f"{tree}-*"):
            self.drop(str(file))
