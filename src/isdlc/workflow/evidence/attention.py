"""What passed the gates and still needs a person's eye."""

from collections.abc import Callable

from isdlc.gates.artifacts.impact import planned
from isdlc.gates.artifacts.requirements import texts_of
from isdlc.gates.artifacts.strategy import strategy_of
from isdlc.gates.subject import Subject
from isdlc.project.config import load_config
from isdlc.project.constitution import load_articles
from isdlc.project.errors import Refusal
from isdlc.project.layout import CONFIG, CONSTITUTION
from isdlc.project.text import some
from isdlc.proof.names import file_of, tests_named
from isdlc.workflow.build import Build


def attention(build: Build, subject: Subject) -> list[str]:
    waivers = map(str, build.checkpoints.waivers)
    approvals = [f"{a.what} {a.who} let the work go on. {a.why}".strip() for a in build.approvals if not a.phase]
    return [
        *waivers,
        *subject.attention,
        *_moved_goalposts(build, subject),
        *against_plan(subject),
        *approvals,
        *build.history,
    ]


def _moved_goalposts(build: Build, subject: Subject) -> list[str]:
    notes = []
    now = texts_of(subject)
    if edited := [name for name in build.criteria | now if build.criteria.get(name) != now.get(name)]:
        notes.append(f"Criteria were edited, added or removed after the requirements passed: {some(edited)}.")
    if _differs(lambda: load_config(subject.project), build.settings):
        notes.append(f"{CONFIG} changed during the build. The settings frozen at its start were used.")
    if _differs(lambda: load_articles(subject.project), build.articles):
        notes.append(f"{CONSTITUTION} changed during the build. The rules frozen at its start were used.")
    if late := subject.code.changes_since(build.reviewed_tree or subject.code.head):
        notes.append(f"Edited after the review began, and tested again: {some(late)}.")
    return notes


def _differs(load: Callable[[], object], frozen: object) -> bool:
    try:
        return load() != frozen
    except Refusal:
        return True


def against_plan(subject: Subject) -> list[str]:
    if not subject.has("impact"):
        return []
    plan, changed = planned(subject), subject.code.changes
    covered = {path: [name for name in plan if f"{path}/".startswith(f"{name}/")] for path in changed}
    touched = {name for names in covered.values() for name in names}
    work, named = subject.code, strategy_of(subject).named
    files = {*map(file_of, named), *(test.file for name in named for test in tests_named(work.run(work.head), name))}
    tested_in = {file for file in files if file in work.test_files}
    lists = {
        "Changed outside the plan": [path for path, names in covered.items() if not names and path not in tested_in],
        "Planned and not changed": [name for name in plan if name not in touched],
    }
    return [f"{label}: {some(paths, 30)}." for label, paths in lists.items() if paths]
