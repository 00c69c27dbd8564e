"""The board as a static site. Its documents are scripts, so that it also opens straight from disk."""

import shutil
from pathlib import Path

from msgspec import to_builtins

from isdlc.board import pages
from isdlc.delivery.portfolio import Portfolio, Standing
from isdlc.gates.blocker import Blocker
from isdlc.project import records
from isdlc.project.content import PACKAGED
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project
from isdlc.project.secrets import Redactor
from isdlc.project.uncommitted import ignored
from isdlc.project.worktrees import checkout_of
from isdlc.runners.results import without_parameters

_SEE_STATUS = "`isdlc status` has the details, where it is being built."


def export(project: Project, folder: Path) -> int:
    """Returns how many items it holds."""
    if folder.exists() and any(folder.iterdir()) and not (folder / "board-data/all.js").exists():
        raise Refusal("ERR-BOARD-002", f"{folder} is not empty.", "Name a new folder, or an earlier export.")
    portfolio = Portfolio(project)
    # A command that names this machine's folders is no use to anyone else.
    portfolio.errands = [errand._replace(command=errand.command.rpartition(" && ")[2]) for errand in portfolio.errands]
    shutil.rmtree(folder / "board-data", ignore_errors=True)
    (folder / "board-data").mkdir(parents=True)
    roots = {standing.place.root for standing in portfolio.items.values()} | {project.root}
    unpublished = {path for root in roots for path in _unpublished(root)}
    redactors = [Redactor(root) for root in roots]
    documents = {}
    for number, standing in enumerate(portfolio.items.values()):
        page = pages.item_page(portfolio, standing, unpublished)
        # A blocker quotes the tests' own output, which can hold anything.
        page["blockers"] = [{"message": blocker.code, "fix": _SEE_STATUS} for blocker in _kinds_of_blocker(standing)]
        documents[str(number)] = page
    for name, document in {"all": pages.overview(portfolio), **documents}.items():
        (folder / f"board-data/{name}.js").write_bytes(
            b"received(" + records.encode(_hidden(to_builtins(document), redactors)) + b");\n"
        )
    for asset in (PACKAGED / "board").iterdir():
        (folder / asset.name).write_bytes(asset.read_bytes().replace(b'data-source="live"', b'data-source="static"'))
    return len(documents)


def _unpublished(root: Path) -> list[Path]:
    """What git ignores is what its owner does not share."""
    names = ignored(root, with_ours=True) if checkout_of(root) else []
    return [root.resolve() / name for name in names]


def _kinds_of_blocker(standing: Standing) -> list[Blocker]:
    return list({blocker.code: blocker for blocker in standing.build.blockers}.values()) if standing.build else []


def _hidden(value: object, redactors: list[Redactor]) -> object:
    """The document with every secret taken out of its text."""
    if isinstance(value, dict):
        return {key: _hidden(inner, redactors) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_hidden(inner, redactors) for inner in value]
    if isinstance(value, str):
        value = without_parameters(value)
        for redact in redactors:
            value = redact(value)
    return value
