"""How a name that a person wrote finds its tests."""

import re

from isdlc.runners.results import CLOCK, Run, TestId, without_clock

_SEPARATOR = r"::| > |#(?=\w+$)"


def tests_named(run: Run, name: str) -> list[TestId]:
    words = re.findall(r"[^\W\d]+", re.sub(r"\$\{.*?\}", "", leaf(name)))
    telling = max(words, key=len, default="")
    # A whole comparison is slow, and a suite may have a hundred thousand tests.
    return [test for test in run.results if telling in str(test) and means(name, test)]


def means(name: str, test: TestId) -> bool:
    """Whether `name` means this test or a group that holds it. It may leave out leading parts and groups."""
    name = without_clock(re.sub(r"\$\{.*?\}", CLOCK, name) if CLOCK in str(test) else name)
    if name == str(test):
        return True
    family, case = _split_case(name)
    if case and test.case.startswith(case):
        name = family
    whole, at = "".join(_dotted(part)[:-1] for part in (test.file, *test.name) if part) + ".", 0
    for part in re.split(_SEPARATOR, name):
        if (found := whole.find(_dotted(part), at)) < 0:
            return False
        at = found + len(_dotted(part)) - 1
    return True


def file_of(name: str) -> str:
    return name.partition("::")[0].removeprefix("./")


def leaf(name: str) -> str:
    """The name as it stands in the test's source."""
    last = re.split(_SEPARATOR, _split_case(name)[0])[-1]
    return last if " " in last else _dotted(last).strip(".").rpartition(".")[2]


def as_test(name: str) -> TestId:
    """For a test that no run has, because its file did not load."""
    groups = re.split(_SEPARATOR, _split_case(name)[0])[1:-1]
    return TestId(0, file_of(name), (*groups, leaf(name)))


def _split_case(name: str) -> tuple[str, str]:
    """A bracket after a space or a slash is part of a title or a path."""
    found = re.search(r"(?s)(?<=[\w)])\[.*\]$", name)
    return (name[: found.start()], found[0]) if found else (name, "")


def _dotted(part: str) -> str:
    plain = re.sub(r"\.(?:py|java|kt)$|(?<=\w)\([\w, ]*\)$", "", part.strip().removeprefix("./"))
    return "." + re.sub(r"[/\\$]", ".", plain).strip(".") + "."
