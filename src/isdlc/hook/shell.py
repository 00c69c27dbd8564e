"""The isdlc commands in a shell line."""

import re
import shlex
from contextlib import suppress


def isdlc_commands(line: str) -> list[list[str]]:
    lexer = shlex.shlex(line.replace("\n", ";"), posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    commands: list[list[str]] = [[]]
    with suppress(ValueError):
        for word in lexer:
            if word and not word.strip(lexer.punctuation_chars):
                if word[0] == ">" and commands[-1][-1:] == ["2"]:
                    commands[-1].pop()
                commands.append([])
            elif commands[-1] or not re.match(r"\w+=", word):
                commands[-1].append(word)
    return [words[1:] for words in commands if words and words[0].rpartition("/")[2] == "isdlc"]
