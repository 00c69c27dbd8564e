"""The first settings and constitution, from what the project's files show."""

import json
import shutil

from isdlc.project.config import load_config
from isdlc.project.content import filled
from isdlc.project.files import read_exact, write_atomic
from isdlc.project.layout import CONFIG, CONSTITUTION, Project
from isdlc.project.locks import locked
from isdlc.project.quoting import shell_word
from isdlc.runners.table import by_hand
from isdlc.scan.stack.detect import Stack, detect


def write_constitution(project: Project) -> None:
    if not (project.root / CONSTITUTION).exists():
        write_atomic(project.root / CONSTITUTION, draft_constitution(project, detect(project.root)._replace(suites=[])))


def fill_in_test_command(project: Project, stack: Stack) -> list[str]:
    """A project that was empty at `init` may have a runner now. An empty setting is nobody's edit."""
    path = project.root / CONFIG
    if not (stack.suites and path.exists()) or load_config(project).all_suites:
        return []
    with locked(project, "setup"):
        text = read_exact(path)
        found = draft_config(project, stack._replace(suites=stack.suites[:1], not_tests=[]))
        completed = text.replace('command = ""', found[found.index("command = ") :].partition("\n\n")[0], 1)
        write_atomic(path, completed)
    return [CONFIG] if completed != text else []


def draft_config(project: Project, stack: Stack) -> str:
    def keys(**values: str | list[str]) -> str:
        return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items() if value)

    def joined(commands: list[tuple[str, str]]) -> str:
        lines = [f"cd {shell_word(folder)} && {line}" if folder else line for folder, line in commands if line]
        return json.dumps(lines if lines[1:] else "".join(lines), ensure_ascii=False)

    suites = [keys(command=suite.command, dir=suite.dir, reports=suite.reports) for suite in stack.suites]
    main = (suites or ['command = ""\n'])[0] + keys(paths=stack.test_paths)
    values = {
        "tests": "\n[[suites]]\n".join([main, *suites[1:]]),
        "lint": joined([(folder, found.lint) for folder, found in stack.checkers]),
        "types": joined([(folder, found.types) for folder, found in stack.checkers]),
        "agent": json.dumps("claude" if shutil.which("claude") else "none"),
    }
    return filled(project, "templates/config.toml", **values)


def draft_constitution(project: Project, stack: Stack) -> str:
    def paths(names: list[str], suffix: str = "") -> str:
        return ", ".join(f"`{name}{suffix}`" for name in names)

    facts = {
        "It is written in {}.": " and ".join(stack.languages[:2]),
        "Code lives in {}.": paths(stack.source_folders, "/"),
        "Tests live in {}.": paths(stack.test_folders, "/"),
        "The suite runs with {}.": paths(list(map(by_hand, stack.suites))),
        "Dependencies are declared in {}.": paths(stack.manifests),
        "Follow {}.": paths(stack.guides),
    }
    known = " ".join(sentence.format(value) for sentence, value in facts.items() if value)
    values = {
        "name": project.root.name,
        "facts": known or "It is new: the first change sets its conventions.",
    }
    return filled(project, "templates/constitution.md", **values)
