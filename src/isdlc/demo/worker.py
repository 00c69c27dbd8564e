"""A recorded worker: an ordinary `command:` agent that replays what content/demo.toml holds."""

import os
from pathlib import Path

from isdlc.demo.script import recording, write_files


def main() -> None:
    takes = recording()["phases"][os.environ["ISDLC_PHASE"]]
    take = takes[min(int(os.environ["ISDLC_ATTEMPT"]), len(takes)) - 1]
    write_files(Path(os.environ["ISDLC_ITEM_DIR"]), take.get("documents", {}))
    write_files(Path.cwd(), take.get("files", {}))
    print(take.get("says", ""))


if __name__ == "__main__":
    main()
