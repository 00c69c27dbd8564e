"""A run of the selected tests, completed from an earlier run, is what a run of all of them would have been."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.repo import Repo

from isdlc.project.trees import Trees
from isdlc.proof.model import Policy
from isdlc.proof.narrowing import affected, completed
from isdlc.proof.versions import Versions
from isdlc.runners import results

FILES = ("test_a", "test_b", "test_c")
# A test may depend on itself alone, on a constant of its file, or on a helper that is imported from the first file.
BODIES = st.sampled_from(["assert True", "assert False", "assert LIMIT == 1", "assert helper() == 1"])
FILE = st.tuples(st.sampled_from([1, 2]), st.dictionaries(st.sampled_from("xyz"), BODIES, min_size=1))
EDITS = st.dictionaries(st.sampled_from(FILES), FILE, max_size=2)


def source(name, limit, tests):
    helper = "def helper():\n    return LIMIT\n" if name == FILES[0] else f"from {FILES[0]} import helper\n"
    return f"LIMIT = {limit}\n{helper}" + "".join(f"def test_{n}():\n    {body}\n" for n, body in tests.items())


def run_of(tree, suite, is_wanted=lambda _test: True):
    run = results.Run(tree=tree, at="")
    for name, (limit, tests) in suite.items():
        for title, body in tests.items():
            holds = eval(body.removeprefix("assert "), {"LIMIT": limit, "helper": lambda: suite[FILES[0]][0]})
            if is_wanted(test := results.TestId(0, f"tests/{name}.py", (f"test_{title}",))):
                run.tests.append(results.Result(test, "passed" if holds else "failed"))
    return run


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("narrowing"))
    repo.git("init")
    return repo


@settings(max_examples=60)
@given(st.fixed_dictionaries(dict.fromkeys(FILES, FILE)), EDITS)
def test_selection_hides_no_result(repo, before, edits):
    trees = Trees(repo.root)
    empty = repo.git("write-tree")
    after = before | edits
    old, new = (
        trees.with_texts(empty, {f"tests/{name}.py": source(name, *file) for name, file in suite.items()})
        for suite in (before, after)
    )
    like = run_of(old, before)
    selection = affected(Versions(trees, Policy([]), old, new), like, new)
    files = {test.file for test in selection.files}
    part = run_of(new, after, lambda test: test.file in files and test not in selection.leaving_out)
    assert completed(part, selection, like).results == run_of(new, after).results
