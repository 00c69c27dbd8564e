"""A real project of the Node iSDLC, which is kept outside this repository."""

import json
import re
import shutil
from pathlib import Path

import pytest
from support.repo import Repo

from isdlc.backlog.catalog import Catalog
from isdlc.backlog.store import editing, save
from isdlc.project.layout import Project

CORPUS = Path(__file__).parents[2] / "shared" / "data" / "node-isdlc"
pytestmark = pytest.mark.skipif(not CORPUS.exists(), reason="the corpus is not beside this checkout")


@pytest.fixture
def node(tmp_path):
    repo = Repo(tmp_path)
    for file in filter(Path.is_file, CORPUS.rglob("*")):
        (tmp_path / file.relative_to(CORPUS)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, tmp_path / file.relative_to(CORPUS))
    return repo


def test_every_line_is_listed_and_finds_its_folder(node):
    lines = re.findall(r"(?m)^- (?:#\w+ )?\[.\] ", node.read("BACKLOG.md"))
    items = Catalog(Project(node.root)).items()
    assert sum(bool(item.entry) for item in items) == len(lines) == 375
    assert not [item for item in items if item.broken]
    assert len({item.slug for item in items if item.meta.data}) == 179
    assert len(node.json("list", "--all")["items"]) == len(items)
    assert node.json("show", "#255")["slug"].startswith("REQ-GH-255")  # that line has no link
    assert node.json("show", "#263")["status"] == "analyzed"


def test_rewriting_loses_no_key_and_demotes_nothing(node):
    project, order = Project(node.root), ["raw", "partial", "analyzed", "done"]
    before = {path: json.loads(path.read_bytes()) for path in node.root.glob("docs/requirements/*/meta.json")}
    statuses = [item.status for item in Catalog(project).items()]
    with editing(project) as catalog:
        for path in before:
            meta = catalog.of(path.parent.name).meta
            meta.complete()
            save(catalog, path.parent.name, meta)
    for path, old in before.items():
        new = json.loads(path.read_bytes())
        if old.pop("phase_a_completed", None):
            assert len(new["phases_completed"]) == 5
        promoted = old.get("analysis_status") in ("raw", "partial") and old.pop("analysis_status")
        assert {key: new[key] for key in old} == old and not (promoted == "partial" and new["analysis_status"] == "raw")
    for old, item in zip(statuses, Catalog(project).items(), strict=True):
        assert order.index(item.status) >= order.index(old)


def test_add_and_archive_keep_every_line(node):
    before = node.read("BACKLOG.md").splitlines()
    node.json("add", "Something new")
    assert len(node.json("archive")["items"]) == 113
    after = node.read("BACKLOG.md").splitlines()
    assert sorted(line for line in after if line and "Something new" not in line) == sorted(filter(None, before))
