"""Coverage reports: Cobertura and LCOV."""

import os
import re
from pathlib import Path

Hits = dict[str, dict[int, bool]]  # file -> executable line -> whether it ran


def read_coverage(path: Path, folder: Path, root: Path, hits: Hits) -> None:
    """Add a report that was written in `folder` to `hits`, with paths from `root`. A line ran if any suite ran it."""
    from xml.etree import ElementTree

    data = path.read_bytes()
    lines: list[tuple[str, list[tuple[str, str]]]] = []
    sources = []
    try:
        if data.lstrip().startswith(b"<"):
            top = ElementTree.fromstring(data)
            sources = [folder / source.text.strip() for source in top.iter("source") if source.text]
            for unit in top.iter("class"):
                counts = [(line.get("number", ""), line.get("hits", "0")) for line in unit.iter("line")]
                lines.append((unit.get("filename", ""), counts))
        else:
            for file, body in re.findall(r"(?ms)^SF:(.*?)\r?$(.*?)^end_of_record", data.decode("utf-8", "replace")):
                lines.append((file, re.findall(r"(?m)^DA:(\d+),(\d+)", body)))
        for name, counts in lines:
            known = hits.setdefault(_from_root(name.replace("\\", "/"), [*sources, folder, root], root), {})
            for number, count in counts:
                known[int(number)] = known.get(int(number), False) or int(count) > 0
    except (ElementTree.ParseError, ValueError):
        return


def _from_root(name: str, starts: list[Path], root: Path) -> str:
    """A name may begin with more than the folders, such as a Go module's path."""
    parts = name.split("/")
    for tail in ("/".join(parts[cut:]) for cut in range(len(parts))):
        for file in (start / tail for start in starts):
            if os.path.isfile(file):
                return Path(os.path.relpath(os.path.realpath(file), os.path.realpath(root))).as_posix()
    return name
