"""Text as one word of a command line. Apart from `process`, which the backlog's commands are too quick to import."""

import shlex
import sys


def shell_word(text: str) -> str:
    if sys.platform == "win32":
        from subprocess import list2cmdline

        return list2cmdline([text])
    return shlex.quote(text)
