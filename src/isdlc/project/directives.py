"""The `Phases:`, `Protected:` and `Required:` lines of the constitution, in the forms that people write them."""

import re
from collections.abc import Iterator
from itertools import takewhile

_BULLET = r"[ \t>]*(?:[-*+]|\d+[.)])[ \t]+"
_ANY_LABEL = r"(?i)[\W\d_]*(?:phases?|protected|required)(?: \w+)?[*_ ]*:"
_BARE_PATH = r"[\w.*?/\\@!\[\]{}+~-]+"
_NONE = r"(?i)\W*(?:none|nothing|n/a)(?: yet)?\W*"
_PHASE_NAMES = {
    "scan": "00",
    "requirements": "01",
    "impact": "02",
    "architecture": "03",
    "design": "04",
    "test": "05",
    "implementation": "06",
    "quality": "16",
    "review": "08",
}


class Unclear(Exception):
    """A line that could be meant in several ways. Its arguments are the cause and the next step."""


def take_phases(body: str) -> tuple[tuple[str, ...], str]:
    """The numbers of the phases that an article lists, and its text without that line."""
    pattern = rf"(?im)^(?:{_BULLET})?[ \t*_]*Phases?[*_ ]*:[ *_]*(\S.*)$"
    phases: list[str] = []
    for listed in re.findall(pattern, body):
        for entry in re.split(r"[,;/&]|\band\b", listed.lower()):
            phases += _phases_in(entry.strip(" .`*_[]"))
    return tuple(dict.fromkeys(phases)), re.sub(pattern, "", body)


def _phases_in(entry: str) -> list[str]:
    if span := re.fullmatch(r"(\d{1,2})(?:-[a-z-]+)?\s*(?:[-\u2013\u2014]+|\.\.+|to|through)\s*(\d{1,2})\b.*", entry):
        first, last = map(int, span.groups())
        # The quality loop is numbered 16, and comes just before 08.
        order = [*range(8), 16, *range(8, 16), *range(17, 100)]
        start, end = sorted((order.index(first), order.index(last)))
        return [f"{number:02}" for number in order[start : end + 1]]
    if numbers := re.findall(r"\d+", entry):
        return [number.zfill(2) for number in numbers]
    if named := [number for name, number in _PHASE_NAMES.items() if name in entry]:
        return named
    if re.fullmatch(r"|(?:all|any|every)(?: phases?)?", entry):
        return []
    raise Unclear(f'"{entry}" is not a phase', "Give their numbers, such as `Phases: 04-06, 08`.")


def protected_paths(text: str) -> tuple[str, ...]:
    paths: list[str] = []
    for entries in _entries("protected", "paths?|files?|folders?|directories", text):
        found = [path for entry in entries for path in _paths_in(entry)]
        if not found and not re.fullmatch(_NONE, " ".join(entries)):
            raise _unclear_path(" ".join(entries))
        paths += found
    return tuple(dict.fromkeys(path.replace("\\", "/").replace("./", "/", path.startswith("./")) for path in paths))


def _paths_in(entry: str) -> list[str]:
    """Those in backticks, and those that stand alone between commas. A remark may follow a path."""
    paths = re.findall(r"`+([^`]+)`", entry)
    unmarked = re.sub(r"`+[^`]+`+|\([^()]*\)", " `", entry)
    listing = re.split(r"\.\s|:\s|\s[-#\u2013\u2014]+\s", f"{unmarked} ")[0]
    for piece in re.split(r"[,;]|\s(?:and|or)\s", listing):
        words = [word.strip("\"'") for word in piece.replace("`", " ").split()]
        if "`" in piece or not words or re.fullmatch(_NONE, piece):
            continue
        like_paths = [word for word in words if re.search(r"[/*\\]|\.\w", word)]
        is_lone_name = len(words) == 1 and re.fullmatch(_BARE_PATH, words[0])
        if like_paths == words or is_lone_name:
            paths += words
        elif like_paths or not paths:
            raise _unclear_path(piece)
    return paths


def _unclear_path(words: str) -> Unclear:
    cause = f'it is not clear which paths "Protected: {words.strip()}" means'
    return Unclear(cause, "Put each path in backticks, or reword the line if it is only prose.")


def required_commands(text: str) -> tuple[str, ...]:
    """Only what is marked as code is ever run. Other words are prose, unless they look like a command."""
    commands: list[str] = []
    for entries in _entries("required", "commands?|checks?", text):
        for entry in entries:
            marked = re.findall(r"`+([^`]+)`", entry)
            if not marked and _is_like_a_command(entry):
                cause = f'"Required: {entry}" looks like a command, and would not be run'
                raise Unclear(cause, "Put it in backticks, or reword the line if it is only prose.")
            commands += marked
    return tuple(commands)


def _is_like_a_command(entry: str) -> bool:
    from shutil import which

    program = entry.split()[0]
    return "/" in program or bool(program.islower() and not entry.endswith(".") and which(program))


def _entries(label: str, nouns: str, text: str) -> Iterator[list[str]]:
    """For each use of the label: the rest of its paragraph, and each item or line of code listed below it."""
    inline = rf"(?i)(?:^(?:{_BULLET})?|[.;] )[ \t>*_]*{label}(?: (?:{nouns}))?[*_ ]*:(?:\*\*|__?|\*)?(?=\s|`|\w|$)(.*)"
    heading = rf"(?i)^#+[ \t]+[\W\d]*{label}(?:[ \t]+(?:{nouns})){'?' * (label == 'protected')}[ \t:]*$"
    lines = text.split("\n")
    for number, line in enumerate(lines):
        below = lines[number + 1 :]
        if found := re.search(inline, line):
            wrapped = list(takewhile(_goes_on, below))
            paragraph = " ".join(part.strip() for part in (found[1], *wrapped)).strip()
            # The items beside one of a list are other rules. Only those indented under it are its own.
            floor = _indent(line) if re.match(_BULLET, line) else -1
            introduces_list = not paragraph or paragraph.endswith(":") or floor >= 0
            listed = _listed(below[len(wrapped) :], floor) if introduces_list else []
            yield listed if listed and paragraph.endswith(":") else [*filter(None, [paragraph]), *listed]
        elif re.match(heading, line):
            section = list(takewhile(lambda other: not other.startswith("#"), below))
            if not any(re.search(inline, other) for other in section):
                start = next((at for at, other in enumerate(section) if re.match(rf"{_BULLET}|\s*[`~]", other)), 0)
                yield _listed(section[start:], -1) or list(filter(str.strip, section))


def _goes_on(line: str) -> bool:
    """Whether the line continues a paragraph."""
    return bool(line.strip()) and not re.match(rf"{_BULLET}|\s*(?:#|```|~~~)", line) and not re.match(_ANY_LABEL, line)


def _listed(lines: list[str], floor: int) -> list[str]:
    """The list or the code block that these lines open with."""
    entries: list[str] = []
    in_fence = False
    for line in filter(str.strip, lines):
        if re.match(r"\s*(?:```|~~~)", line):
            in_fence = not in_fence
        elif in_fence:
            entries += [] if line.lstrip().startswith("#") else [f"`{line.strip()}`"]
        elif _indent(line) <= floor or re.match(_ANY_LABEL, line):
            break
        elif bullet := re.match(_BULLET, line):
            entries.append(line[bullet.end() :].strip())
        elif _indent(line) or not entries or line.startswith("`"):
            entries.append(line.strip())
        else:
            break
    return list(filter(None, entries))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
