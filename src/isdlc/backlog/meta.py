"""`meta.json`, which owns an item's progress. Keys that we do not know pass through untouched."""

import json
import os
from pathlib import Path
from typing import Any

from isdlc.project.errors import Refusal
from isdlc.project.files import read_text, write_atomic
from isdlc.project.layout import META
from isdlc.project.text import now

SCHEMA = 2
PLANNED = "analyzed_files"  # each file that the analysis names, with a digest of it then
REQUIREMENTS_PHASE, IMPACT_PHASE = "01-requirements", "02-impact-analysis"
ANALYSIS_PHASES = ("00-quick-scan", REQUIREMENTS_PHASE, IMPACT_PHASE, "03-architecture", "04-design")
_ANALYZED = ("analyzed", "complete", "completed", "building")  # the last three are the Node iSDLC's


class Meta:
    __slots__ = ("data",)

    def __init__(self, data: dict[str, Any]) -> None:
        if "phase_a_completed" in data and "analysis_status" not in data:  # schema 1
            analyzed = data.pop("phase_a_completed") is True
            data["analysis_status"] = "analyzed" if analyzed else "raw"
            data["phases_completed"] = list(ANALYSIS_PHASES) if analyzed else []
        self.data = data

    @classmethod
    def new(cls, slug: str, title: str, source: str, source_id: str | None, head: str) -> "Meta":
        return cls(
            {
                "schema_version": SCHEMA,
                "slug": slug,
                "title": title,
                "source": source,
                "source_id": source_id,
                "created_at": now(),
                "analysis_status": "raw",
                "phases_completed": [],
                "steps_completed": [],
                "depth_overrides": {},
                "codebase_hash": head,
            }
        )

    def text(self, key: str) -> str | None:
        value = self.data.get(key)
        return str(value) if isinstance(value, (str, int)) and value != "" else None

    def strings(self, key: str) -> list[str]:
        value = self.data.get(key)
        return [entry for entry in value if isinstance(entry, str)] if isinstance(value, list) else []

    def table(self, key: str) -> dict[str, Any]:
        value = self.data.get(key)
        return value if isinstance(value, dict) else {}

    def merge(self, key: str, **values: object) -> None:
        self.data[key] = self.table(key) | values

    @property
    def phases(self) -> list[str]:
        return list(dict.fromkeys(self.strings("phases_completed")))

    @property
    def analysis_status(self) -> str:
        """What the phases show, or what is stored if that is further on."""
        stored = self.data.get("analysis_status")
        if stored == "raw" and not self.data.get("phases_completed"):
            return "raw"
        listed = [phase for phase in self.strings("phases_completed") if phase in ANALYSIS_PHASES]
        distinct = len(set(listed))
        if stored == "analyzed" and distinct < len(listed):
            stored = None  # earned by counting one phase several times
        if distinct == len(ANALYSIS_PHASES) or stored in _ANALYZED:
            return "analyzed"
        return "partial" if distinct or stored == "partial" else "raw"

    @property
    def status(self) -> str:
        build = self.table("build").get("status")
        if build in ("done", "closed") or (not build and "build_completed_at" in self.data):
            return "done"
        return "building" if build == "building" else self.analysis_status

    def complete(self, *phases: str) -> None:
        self.data["phases_completed"] = list(dict.fromkeys([*self.phases, *phases]))
        if self.data.get("analysis_status") not in _ANALYZED[1:]:
            self.data["analysis_status"] = self.analysis_status

    def reopen(self, *phases: str) -> None:
        """These analysis phases with their steps, or all of them."""
        phases = phases or ANALYSIS_PHASES
        numbers = tuple(phase[:3] for phase in phases)
        self.data |= {
            "phases_completed": [phase for phase in self.phases if phase not in phases],
            "steps_completed": [step for step in self.strings("steps_completed") if not step.startswith(numbers)],
            "analysis_status": "raw",
        }
        self.complete()


def read_meta(folder: Path | str) -> Meta | None:
    path = os.path.join(folder, META)
    try:
        data = json.loads(read_text(path))
    except FileNotFoundError:
        return None
    except (ValueError, RecursionError, OSError) as error:
        raise _corrupt(path, str(error)) from None
    if not isinstance(data, dict):
        raise _corrupt(path, "it is not a JSON object")
    if isinstance(version := data.get("schema_version"), int) and version > SCHEMA:
        raise Refusal("ERR-META-002", f"{path} was written by a newer isdlc.", "Upgrade isdlc.")
    return Meta(data)


def write_meta(folder: Path, meta: Meta) -> None:
    meta.data.setdefault("schema_version", SCHEMA)
    write_atomic(folder / META, json.dumps(meta.data, indent=2, ensure_ascii=False) + "\n")


def _corrupt(path: str, cause: str) -> Refusal:
    fix = "Mend it, or restore it from git. isdlc will not overwrite it."
    return Refusal("ERR-META-002", f"{path} cannot be read: {cause}.", fix)
