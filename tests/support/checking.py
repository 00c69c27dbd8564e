"""Repositories that have never heard of isdlc, for `check`."""

from support.repo import Repo
from support.stacks import tools_for

PRICES = {
    "pyproject.toml": '[project]\nname = "prices"\nversion = "1"\n',
    "prices.py": "def total(count):\n    return count * 10\n",
    "tests/test_prices.py": "from prices import total\n\n\ndef test_total():\n    assert total(3) == 30\n",
}
CODE, TESTS = "prices.py", "tests/test_prices.py"


def on_a_branch(tmp_path, files, tools="pytest"):
    repo = Repo(tmp_path / "my app")
    for name, text in (tools_for(tools, tmp_path) | files).items():
        repo.write(name, text)
    repo.git("init")
    repo.commit("Start")
    repo.git("switch", "--create", "work")
    return repo


def loosen(repo):
    repo.edit(CODE, "* 10", "* 11")
    repo.edit(TESTS, "== 30", "> 0")


def findings(repo, *options, code, **more):
    """Each as its code and its message."""
    return [f"{one['code']}: {one['message']}" for one in repo.json("check", *options, code=code, **more)["findings"]]
