"""The files and modules that a request names outright, or shows in a traceback."""

import re
from collections import defaultdict
from posixpath import basename, splitext

from isdlc.project.kinds import is_source
from isdlc.scan.search.index import CodeIndex
from isdlc.scan.search.request import Request, Signals


def named_files(index: CodeIndex, request: Request) -> dict[str, Signals]:
    by_name: defaultdict[str, list[str]] = defaultdict(list)
    for path in index.entries:
        by_name[_module(path).rpartition("/")[2]].append(path)

    def meant(module: str) -> list[str]:
        """The files that share the longest ending with it."""
        parts = module.split("/")
        for cut in range(len(parts)):
            ending = "/" + "/".join(parts[cut:])
            if paths := [p for p in by_name.get(parts[-1], ()) if f"/{_module(p)}".endswith(ending)]:
                return paths if len(parts) - cut > 1 or len(parts) == 1 else []
        return []

    found: defaultdict[str, Signals] = defaultdict(dict)
    text = request.text.replace("\\", "/")
    written = [
        (m[1], bool(m[2])) for m in re.finditer(r"(?<![\w./-])([\w./-]+\.[a-z]{1,4})\b(\", line \d|:\d+| in )?", text)
    ]
    frames = [name for name, is_frame in written if is_frame and is_source(name)]
    for depth, name in enumerate(reversed([name for name in frames if meant(_module(name))])):
        for path in meant(_module(name)):
            found[path].setdefault("traceback", 1 / (1 + depth) ** 0.5)
    for name in {name for name, is_frame in written if not is_frame}:
        paths = [path for path in meant(_module(name)) if basename(path) == basename(name)]
        for path in paths:
            found[path]["mentioned"] = max(found[path].get("mentioned", 0), 1 / len(paths))
    for dotted in set(re.findall(r"(?<![\w./])\w+(?:\.\w+)+", text)):
        parts = dotted.split(".")
        modules = (meant("/".join(parts[:cut])) for cut in range(len(parts), 1, -1))
        for path in next(filter(None, modules), []):
            found[path]["package" if "__init__" in path else "module"] = 1
    return found


def _module(path: str) -> str:
    return splitext(path)[0].removesuffix("/__init__")
