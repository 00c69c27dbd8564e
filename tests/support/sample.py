"""The demo's project and its honest work, as the sample that most tests build."""

from isdlc.demo.script import recording
from support.repo import Repo

DEMO = recording()
SLUG = DEMO["slug"]
DIR = f"docs/requirements/{SLUG}"
CODE, NEW_TESTS, OLD_TESTS = "durations.py", "tests/test_compound.py", "tests/test_durations.py"
SUMS, REPEATS = f"{NEW_TESTS}::test_parts_are_summed", f"{NEW_TESTS}::test_repeated_unit_is_named"
HALF_DONE = DEMO["phases"]["06-implementation"][0]["files"][CODE]
CONFIG = ".isdlc/config.toml"


def new_project(root, files=None):
    root.mkdir(parents=True, exist_ok=True)
    repo = Repo(root)
    for name, text in (files or DEMO["project"]).items():
        repo.write(name, text)
    repo.git("init")
    repo.json("init")
    repo.commit("start")
    repo.json("add", DEMO["request"])
    return repo


def files_of(phase):
    take = next(takes[-1] for name, takes in DEMO["phases"].items() if name.startswith(phase))
    return {f"{DIR}/{name}": text for name, text in take.get("documents", {}).items()} | take.get("files", {})


def do(repo, phase):
    for name, text in files_of(phase).items():
        repo.write(name, text)


def advance_to(repo, phase="done"):
    answer = repo.json("status")
    while answer["state"] != "done" and not answer["phase"].startswith(phase):
        do(repo, answer["phase"])
        answer = repo.json("advance")
    return answer


def start(repo, phase, *options):
    repo.json("build", SLUG, "--yes", *options)
    return advance_to(repo, phase)


def report(repo):
    advance_to(repo)
    return repo.read(f"{DIR}/report.md")


def configure(repo, command="python -m pytest -q --junitxml={junit}", more=""):
    repo.write(CONFIG, f"[tests]\ncommand = '''{command}'''\n{more}")


def add_to_plan(repo, *names, change="new"):
    rows = "".join(f"| `{name}` | {change} | Needed |\n" for name in names)
    repo.edit(f"{DIR}/impact-analysis.md", "| `dur", f"{rows}| `dur")
