"""Node's own test runner. Its JUnit reporter does not name files, so ours is used."""

from isdlc.runners.events import read_events
from isdlc.runners.results import Report, TestId
from isdlc.runners.runner import REPORTERS, SCRIPTS, Invocation, Request, Runner, filled, replaced


def invoke(request: Request) -> Invocation:
    words = [
        *("--test-reporter=spec", "--test-reporter-destination=stdout"),
        *(f"--test-reporter={(REPORTERS / 'node_reporter.mjs').as_uri()}", "--test-reporter-destination=stdout"),
    ]
    # Files can follow only if no option does.
    files = request.files if request.suite.command.endswith("{node}") else []
    environment = {"ISDLC_EVENTS": str(request.report)}
    # A test that leaves a timer running would keep its process alive. The option came with Node 20.14.
    plainer = Invocation(filled(request, "node", *words, *files), environment)
    command = filled(request, "node", "--test-force-exit", *words, *files)
    return Invocation(command, environment, plainer=plainer, refused="bad option: --test-force-exit")


def read(request: Request, _output: list[str]) -> Report:
    return read_events(request.report)


def by_hand(command: str, test: TestId | None) -> str:
    return replaced(command, "node", *([test.file] if test and test.file and command.endswith("{node}") else []))


RUNNER = Runner(
    "node", invoke, read, by_hand, isolated=SCRIPTS, selects=lambda command, _test: command.endswith("{node}")
)
