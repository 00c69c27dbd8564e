"""Whether there is a terminal, and how wide it is."""

import os
import sys
from argparse import Namespace
from functools import cache


def at_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


@cache
def columns() -> int:
    """Of the terminal; piped output is not cut to fit."""
    terminal = next((stream for stream in (sys.stdout, sys.stderr) if stream.isatty()), None)
    return (os.get_terminal_size(terminal.fileno()).columns or 80) if terminal else 1000


def may_prompt(args: Namespace) -> bool:
    return at_terminal() and not args.json and not getattr(args, "yes", False)
