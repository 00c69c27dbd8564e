"""Maven, by the JUnit files that Surefire writes in each module."""

import re
import sys
from pathlib import Path
from posixpath import basename, splitext

from isdlc.project.config import Suite
from isdlc.project.quoting import shell_word
from isdlc.runners import junit
from isdlc.runners.results import EVERYTHING, Report, TestId
from isdlc.runners.runner import Detected, Invocation, Request, Runner

_PROGRAM = r"\bmvnw?(?:\.cmd)?(?= )"
_MAY_MATCH_NOTHING = ("-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false")  # in the other modules


def invoke(request: Request) -> Invocation:
    # Otherwise a failure in one module keeps those that depend on it from running.
    words = ["-Dmaven.test.failure.ignore=true"]
    if request.files:
        words += [f"-Dtest={','.join(map(_class_of, request.files))}", *_MAY_MATCH_NOTHING]
    return junit.invoke(request.running(_with(request.suite.command, words)))


def _class_of(file: str) -> str:
    """With the classes nested in it."""
    return f"{splitext(basename(file))[0]}*"


def _with(command: str, words: list[str]) -> str:
    return re.sub(_PROGRAM, lambda program: " ".join([program[0], *map(shell_word, words)]), command, count=1)


def read(request: Request, output: list[str]) -> Report:
    report = junit.read(request, output)
    said = "\n".join(output)
    if "COMPILATION ERROR" in said or "Compilation failure" in said:
        errors = [line for line in output if re.search(r"\.(?:java|kt):", line)]
        report.add_load_error(EVERYTHING, " ".join(errors[:2]))
    elif "The forked VM terminated" in said:
        report.unfinished[EVERYTHING] = "The JVM that ran the tests crashed or exited."
    return report


def by_hand(command: str, test: TestId | None) -> str:
    if not (test and test.file):
        return junit.by_hand(command)
    method = f"#{test.name[-1].partition('(')[0]}" if test.name else ""
    return _with(junit.by_hand(command), [f"-Dtest={_class_of(test.file)}{method}", *_MAY_MATCH_NOTHING])


def detect(_root: Path, files: list[str]) -> Detected:
    program = "./mvnw" if "mvnw" in files and sys.platform != "win32" else "mvn"
    return Detected([Suite(f"{program} -B -q --fail-at-end test", reports="**/target/surefire-reports/TEST-*.xml")])


def _surefire(text: str) -> object:
    return re.findall(r"(?s)maven-surefire-plugin.*?</plugin>|<(?:skipTests|maven\.test\.\S*?)>\w+", text)


RUNNER = Runner(
    "junit",
    invoke,
    read,
    by_hand,
    program=_PROGRAM,
    languages=("Java",),
    manifests=("pom.xml",),
    detect=detect,
    settings={"pom.xml": _surefire},
    by_products=("target/*classes", "target/surefire-reports", "target/maven-status"),
    report_is_last=False,
)
