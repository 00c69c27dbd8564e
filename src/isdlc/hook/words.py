"""The one parser of `/isdlc` text. It finds the verb; free text never selects anything, and stays verbatim."""

import re

from isdlc.cli.parser import COMMANDS, load

# Every other verb is exempt: it runs inline, whatever a build is doing.
DELEGATED = frozenset({"build", "feature", "fix", "upgrade", "test", "next", "advance", "redo", "rollback"})
_WORD = r"""(?:--[\w-]+=)?(?:"[^"]*"|'[^']*'|\u201c[^\u201d]*\u201d)(?!\S)|\S+"""
_GLOBAL_WITH_VALUE = ("--project",)


def verb_of(text: str) -> str:
    return _split(text)[0]


def is_exempt(text: str) -> bool:
    return verb_of(text) not in DELEGATED


def to_argv(text: str) -> list[str]:
    """Options may stand before or after the free text. One in the middle of it is part of it."""
    verb, leading, words = _split(text)
    if verb not in COMMANDS:
        return [verb] if verb else []
    declared = load(verb).arguments
    takes_value = {
        name: not options.get("action", "").startswith("store_")
        for names, options, _ in declared
        for name in names
        if name[0] == "-"
    } | dict.fromkeys(_GLOBAL_WITH_VALUE, True)
    places = sum(names[0][0] != "-" for names, _, _ in declared)
    positional: list[str] = []
    options = _peel_front(leading, takes_value, skip_unknown=True)
    options += _peel_front(words, takes_value)
    while words and len(positional) < places - 1:
        positional.append(_unquoted(words.pop(0)[0]))
        options += _peel_front(words, takes_value)
    options += _peel_back(words, takes_value)
    if words and places:
        positional.append(_unquoted(words[0][0]) if len(words) == 1 else text[words[0].start() : words[-1].end()])
    return [verb, *options, *(["--", *positional] if positional else [])]


def _split(text: str) -> tuple[str, list[re.Match[str]], list[re.Match[str]]]:
    words = list(re.finditer(_WORD, text))
    at = 0
    while at < len(words) and words[at][0].startswith("-"):
        at += 2 if words[at][0] in _GLOBAL_WITH_VALUE else 1
    return words[at][0].lower() if at < len(words) else "", words[:at], words[at + 1 :]


def _peel_front(words: list[re.Match[str]], takes_value: dict[str, bool], skip_unknown: bool = False) -> list[str]:
    options = []
    while words:
        length = 2 if takes_value.get(words[0][0]) and len(words) > 1 else 1
        if option := _option(words[:length], takes_value):
            options.append(option)
        elif not skip_unknown:
            break
        del words[:length]
    return options


def _peel_back(words: list[re.Match[str]], takes_value: dict[str, bool]) -> list[str]:
    options: list[str] = []
    while words:
        length = 2 if len(words) > 1 and takes_value.get(words[-2][0]) else 1
        if not (option := _option(words[-length:], takes_value)):
            break
        options.insert(0, option)
        del words[-length:]
    return options


def _option(words: list[re.Match[str]], takes_value: dict[str, bool]) -> str | None:
    name, equals, value = words[0][0].partition("=")
    if name not in takes_value or takes_value[name] != bool(equals or words[1:]):
        return None
    return f"{name}={_unquoted(words[1][0] if words[1:] else value)}" if takes_value[name] else name


def _unquoted(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] + word[-1] in ('""', "''", "\u201c\u201d") else word
