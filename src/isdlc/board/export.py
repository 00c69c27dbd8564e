"""The board as a static site. Its documents are scripts, so that it also opens straight from disk."""

import shutil
from pathlib import Path

import msgspec

from isdlc.board import pages
from isdlc.delivery.portfolio import Portfolio
from isdlc.project.content import PACKAGED
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project


def export(project: Project, folder: Path) -> int:
    """Returns how many items it holds."""
    if folder.exists() and any(folder.iterdir()) and not (folder / "board-data/all.js").exists():
        raise Refusal("ERR-BOARD-002", f"{folder} is not empty.", "Name a new folder, or an earlier export.")
    portfolio = Portfolio(project)
    # A command that names this machine's folders is no use to anyone else.
    portfolio.errands = [errand._replace(command=errand.command.rpartition(" && ")[2]) for errand in portfolio.errands]
    shutil.rmtree(folder / "board-data", ignore_errors=True)
    (folder / "board-data").mkdir(parents=True)
    documents = {str(number): pages.item_page(portfolio, one) for number, one in enumerate(portfolio.items.values())}
    for name, document in {"all": pages.overview(portfolio), **documents}.items():
        (folder / f"board-data/{name}.js").write_bytes(b"received(" + msgspec.json.encode(document) + b");\n")
    for asset in (PACKAGED / "board").iterdir():
        (folder / asset.name).write_bytes(asset.read_bytes().replace(b'data-source="live"', b'data-source="static"'))
    return len(documents)
