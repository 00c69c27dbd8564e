"""Some tests pass only after others, or only in the checkout. Alone in a copy, they would seem to catch anything."""

from collections.abc import Collection

from isdlc.proof.model import Order, Setting
from isdlc.proof.trial import Trial
from isdlc.runners.results import Run, TestId


def with_neighbours(trial: Trial, tests: Collection[TestId]) -> list[TestId]:
    """These tests, and the whole files of any that have been seen to need the others there."""
    return [*tests, *trial.sequential_files.intersection(TestId(test.suite, test.file) for test in tests)]


def controls(trial: Trial, tree: str, tests: Collection[TestId]) -> list[Order]:
    """Two at once show whether these tests can share the machine. If not, a clash would seem to be a catch."""
    settings = (Setting(attempt, in_copy=True) for attempt in (1, 0))
    return [Order("the same tests by themselves", tree, with_neighbours(trial, tests), one) for one in settings]


def passing_alone(trial: Trial, like: Run, tests: Collection[TestId]) -> list[TestId]:
    """Those that passed in this run, and still do when they are run in a copy with at most their files' others."""
    passing = [test for test in tests if like.outcome(test) == "passed" and test not in trial.flaky]

    def failing() -> list[TestId]:
        orders = controls(trial, like.tree, passing)
        trial.executor.run_together(orders if like.tree == trial.change.head else ())
        control = trial.run(*orders[0])
        return [test for test in passing if control.outcome(test) != "passed"]

    if not (passing and (needy := failing())):
        return passing
    trial.sequential_files |= {TestId(test.suite, test.file) for test in needy if test.file}
    hopeless = set(failing())
    return [test for test in passing if test not in hopeless]


def run_new_tests(trial: Trial, what: str, tree: str, tests: Collection[TestId]) -> Run:
    """Some of the head's tests on other code, with as many others as it takes for a failure to mean something."""
    run = trial.run(what, tree, with_neighbours(trial, tests))
    failing = {test for test in tests if test in run.failures and trial.head.outcome(test) == "passed"}
    if not failing or run.asked is None:
        return run
    is_enough = failing.issubset(passing_alone(trial, trial.head, tests))
    return trial.run(what, tree, with_neighbours(trial, tests) if is_enough else None)
