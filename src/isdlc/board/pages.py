"""The board's two documents: all cards, and one item."""

import re
from collections.abc import Container
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

from isdlc.backlog.meta import Meta
from isdlc.board.so_far import Proven, proven
from isdlc.delivery.portfolio import Portfolio, Standing
from isdlc.project.errors import Refusal
from isdlc.project.files import MEGABYTE, read_text
from isdlc.project.layout import DRAFT, IMPACT, ITEMS, REPORT, REQUIREMENTS
from isdlc.project.secrets import has_secret_name
from isdlc.project.text import clip, one_line

Document = dict[str, Any]
_FIRST = (REPORT, DRAFT, "bug-report.md", REQUIREMENTS, IMPACT)
_MOST_ARTIFACTS = 60


def overview(portfolio: Portfolio) -> Document:
    return {
        "name": (portfolio.projects[0].top or portfolio.projects[0].root).name,
        "cards": [card(standing) for standing in portfolio.items.values()],
        "waiting": [errand._asdict() for errand in portfolio.errands],
        "problems": portfolio.problems,
    }


def card(standing: Standing) -> Document:
    key, item, place, build = standing
    meta = item.meta
    extras = {
        "number": item.number or item.source_id,
        "priority": meta.text("priority"),
        "labels": meta.strings("labels"),
        "project": place.name,
        "build": build
        and {"phase": build.phase.title, "at": build.position, "of": len(build.phases), "state": build.state},
    }
    status = "building" if build else item.status
    return {"key": key, "title": clip(one_line(item.title), 200), "status": status} | {
        k: v for k, v in extras.items() if v
    }


def item_page(portfolio: Portfolio, standing: Standing, unpublished: Container[Path] = ()) -> Document:
    """Files that are `unpublished`, or lie in a folder that is, are left out."""
    _, item, place, build = standing
    prefix = place.name and f"{place.name}/"
    page: Document = card(standing) | {
        "title": item.title,
        "branch": item.meta.table("build").get("branch"),
        "waiting": [errand._asdict() for errand in portfolio.errands if errand.key == standing.key],
        "blockers": [{"message": b.message, "fix": b.fix} for b in (build.blockers if build else ())],
        "needs": [
            card(portfolio.items[key])
            for s in item.meta.strings("depends_on")
            if (key := prefix + s) in portfolio.items
        ],
        "artifacts": [],
    }
    if not item.slug:
        return page
    folder = (place.root / ITEMS).resolve() / item.slug
    files = [] if folder.is_symlink() else sorted(folder.rglob("*"))
    inside = [file for file in files if file.is_file() and file.resolve().is_relative_to(folder)]
    inside = [file for file in inside if not any(place in unpublished for place in (file, *file.parents))]
    inside = [file for file in inside if not has_secret_name(file.name)]
    shown = [file for file in inside if file.suffix in (".md", ".yaml", ".yml", ".txt")][:_MOST_ARTIFACTS]
    shown.sort(key=lambda file: _FIRST.index(file.name) if file.name in _FIRST else len(_FIRST))
    page["artifacts"] = [
        {"name": f.relative_to(folder).as_posix(), "html": _html(f, f.stat().st_mtime_ns)} for f in shown
    ]
    if files and all(file.resolve().is_relative_to(folder) for file in files):  # the gates' readers follow links
        try:
            page |= _proof(standing, proven(place, item.slug, build, item.status == "done"))
        except Refusal as refusal:
            page["blockers"].append({"message": refusal.message, "fix": refusal.fix})
    return page


def _proof(standing: Standing, proof: Proven) -> Document:
    build, meta = standing.build, standing.item.meta
    costs = Meta(meta.table("costs"))
    passed = proof.passed or dict.fromkeys(meta.phases, "")
    phases = [
        {
            "id": phase.id,
            "title": phase.title,
            "state": "passed" if phase.id in passed else build.state if build and phase == build.phase else "ahead",
            "when": passed.get(phase.id),
        }
        | {key: value for key, value in costs.table(phase.id).items() if key in ("usd", "seconds", "turns")}
        for phase in proof.workflow.phases
        if phase.id in passed or standing.item.status != "done"
    ]
    paths = dict.fromkeys([*proof.planned, *(proof.changed or ())])
    return {
        "phases": phases,
        "criteria": proof.criteria,
        "built": proof.changed is not None,
        "files": [{"path": p, "planned": p in proof.planned, "change": (proof.changed or {}).get(p)} for p in paths],
        "waivers": proof.waivers,
        "attention": proof.attention,
    }


@cache
def _renderer() -> MarkdownIt:
    """No raw HTML and no images. The library itself refuses `javascript:` links."""
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")


@lru_cache(maxsize=500)
def _html(file: Path, _modified: int) -> str:
    try:
        text = re.sub(r"(?m)^<!-- /?isdlc:.*\n", "", read_text(file, MEGABYTE))
    except Refusal:
        text = "This file is too large, or is not text."
    markdown = text if file.suffix == ".md" else "".join(f"    {line}\n" for line in text.splitlines())
    return re.sub(r' style="text-align:\w+"', "", str(_renderer().render(markdown)))
