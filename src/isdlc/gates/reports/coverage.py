"""Coverage reports: Cobertura and LCOV."""

import re
from pathlib import Path
from xml.etree import ElementTree

Hits = dict[str, dict[int, bool]]  # file -> executable line -> whether it ran


def read_coverage(path: Path) -> Hits:
    data = path.read_bytes() if path.exists() else b""
    hits: Hits = {}

    def record(file: str, line: str, count: str) -> None:
        lines = hits.setdefault(file.replace("\\", "/"), {})
        lines[int(line)] = lines.get(int(line), False) or int(count) > 0

    try:
        if data.lstrip().startswith(b"<"):
            for unit in ElementTree.fromstring(data).iter("class"):
                for line in unit.iter("line"):
                    record(unit.get("filename", ""), line.get("number", ""), line.get("hits", "0"))
        else:
            for file, body in re.findall(r"(?ms)^SF:(.*?)\r?$(.*?)^end_of_record", data.decode("utf-8", "replace")):
                for number, count in re.findall(r"(?m)^DA:(\d+),(\d+)", body):
                    record(file, number, count)
    except (ElementTree.ParseError, ValueError):
        return {}
    return hits
