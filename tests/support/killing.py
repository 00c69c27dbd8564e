"""Runs isdlc and kills it outright just before its Nth step that changes a file or the repository."""

import subprocess
import sys

_PROGRAM = """
import os, sys
from isdlc.__main__ import main
left = int(sys.argv.pop(1))
verbs = ("switch", "commit", "update-ref", "checkout-index", "reset", "merge", "worktree")
def watch(event, args):
    global left
    changes_git = event == "subprocess.Popen" and args[1][1] in verbs
    if event == "os.rename" and "__pycache__" not in str(args[0]) or changes_git:
        left -= 1
        if not left:
            os.kill(os.getpid(), 9)
sys.addaudithook(watch)
sys.exit(main())
"""


def kill_at_write(repo, point, *args):
    """Whether it got that far."""
    done = subprocess.run([sys.executable, "-c", _PROGRAM, str(point), *args], cwd=repo.root, capture_output=True)
    assert done.returncode in (0, -9), done.stdout + done.stderr
    return done.returncode == -9
