"""Markdown that opens with YAML between two `---` lines."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from isdlc.project.cache import load_table, save_table
from isdlc.project.errors import Refusal
from isdlc.project.files import read_text
from isdlc.project.layout import Project


class Page(NamedTuple):
    path: Path
    fields: dict[str, Any]
    lines: dict[str, int]  # where each field is
    body: str

    def fault(self, key: str, cause: str) -> Refusal:
        return _fault(self.path, self.lines.get(key, 1), cause)


def read_pages(project: Project, paths: list[Path]) -> list[Page]:
    """For pages that every brief needs. Front matter that was parsed before spares us importing the parser."""
    parsed = load_table(project, "front-matter") if paths else {}
    known = len(parsed)
    pages = [read_page(path, parsed) for path in paths]
    if len(parsed) > known:
        save_table(project, "front-matter", parsed)
    return pages


def read_page(path: Path, parsed: dict[str, object] | None = None) -> Page:
    parsed = {} if parsed is None else parsed
    found = re.match(r"(?s)(\s*---[ \t]*\n)(.*?\n)?---[ \t]*(?:\n|\Z)(.*)", read_text(path))
    if not found:
        raise _fault(path, 1, "it must open with front matter between two `---` lines")
    first, header = found[1].count("\n") + 1, found[2] or ""
    if header not in parsed:
        parsed[header] = _parse(header, path, first)
    fields = parsed[header]
    if not isinstance(fields, dict):
        raise _fault(path, first, "the front matter must be `key: value` lines")
    lines = {line.partition(":")[0].strip().lower(): first + n for n, line in enumerate(header.splitlines())}
    return Page(path, {key.lower(): value for key, value in fields.items()}, lines, found[3].strip())


def title_in(header: str, is_toml: bool) -> str:
    """The title in the front matter of someone else's document, or nothing."""
    import tomllib

    try:
        fields = tomllib.loads(header) if is_toml else _parse(header, Path(), 1)
    except (Refusal, ValueError, RecursionError):
        # People write `title: Fix: the parser`, which is not YAML.
        found = re.search(r"(?im)^title[ \t]*:(.*)", header)
        return found[1].strip() if found else ""
    titles = [value for key, value in fields.items() if key.lower() == "title"] if isinstance(fields, dict) else []
    return " ".join(titles[0].split()) if titles and isinstance(titles[0], str) else ""


def _parse(header: str, path: Path, first: int) -> object:
    """Every value is read as text, so that `01` stays `01` and `no` stays `no`."""
    import yaml

    try:
        return yaml.load(header, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise _fault(path, first + (mark.line if mark else 0), getattr(error, "problem", "it does not parse")) from None


def _fault(path: Path, line: int, cause: str) -> Refusal:
    return Refusal("ERR-CONFIG-003", f"{path}, line {line}: {cause}.", "Mend it and try again.")
