"""The scan beside bm25s, which indexes and queries the same files. Whole processes, in turn.

python benchmarks/scan_speed.py SOURCE_DIR
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import fixtures
from timing import measure

from isdlc.scan.search.index import CodeIndex

QUERY = "QuerySet.bulk_create() crashes on mixed case columns in unique_fields and update_fields"
PEER = """
import bm25s, json, sys
texts = [open(path, errors="replace").read() for path in json.load(open(sys.argv[1]))]
model = bm25s.BM25()
model.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)
model.retrieve(bm25s.tokenize(sys.argv[2], show_progress=False), k=10, show_progress=False)
"""

with tempfile.TemporaryDirectory() as folder:
    fixtures.clean_environment(folder)
    root = Path(shutil.copytree(sys.argv[1], f"{folder}/source"))
    measure("git init -q && git add -A && git commit -qm start", root, runs=1)
    files = [path for path, entry in CodeIndex(root, Path(folder, "index")).entries.items() if entry.size]
    Path(folder, "files.json").write_text(json.dumps(files))
    scan, edited = ["isdlc", "scan", QUERY], root / next(path for path in files if path.endswith("/query.py"))
    peer = measure([sys.executable, "-c", PEER, f"{folder}/files.json", QUERY], root, runs=5)
    rows = {
        "bm25s": peer,
        "First scan": measure(scan, root, runs=5, before=lambda: shutil.rmtree(root / ".isdlc", ignore_errors=True)),
        "Later scan": measure(scan, root),
        "After an edit": measure(scan, root, before=lambda: edited.write_text(edited.read_text() + "\n")),
    }
print(f"{len(files)} files\n\n| | Seconds | Of bm25s | MB |\n|---|---|---|---|")
for name, taken in rows.items():
    print(f"| {name} | {taken.seconds:.2f} | {taken.seconds / peer.seconds:.2f} | {taken.megabytes:.0f} |")
