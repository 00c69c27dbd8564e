"""`.isdlc/config.toml`. Every setting has a default."""

import re
from posixpath import normpath
from typing import Annotated, Literal

from msgspec import Meta, field

from isdlc.project.errors import Refusal
from isdlc.project.layout import CONFIG, Project
from isdlc.project.toml_files import Section, read_toml

Seconds = Annotated[float, Meta(gt=0, le=7 * 86_400)]
Count = Annotated[int, Meta(ge=1)]


class Suite(Section, frozen=True):
    command: str = ""
    dir: str = ""  # where it runs, from the root
    reports: Annotated[str, Meta(pattern=r"^(?!/)")] = ""  # JUnit files, for a runner that cannot be told where

    @property
    def folder(self) -> str:
        """As git would write it, and empty for the root."""
        folder = normpath(self.dir.replace("\\", "/"))
        return "" if folder == "." else folder


class Tests(Suite, frozen=True):
    timeout: Seconds = 1800
    paths: tuple[str, ...] = ()  # test files beyond the usual names; `!` excludes
    faults: Annotated[int, Meta(ge=0, le=100)] = 10  # planted to try a change's new tests
    parallel: bool | None = None  # whether two runs may be made at once; by default, unless there is a database


class Checks(Section, frozen=True):
    lint: str | tuple[str, ...] = ""
    types: str | tuple[str, ...] = ""
    coverage: Annotated[float, Meta(ge=0, le=100)] = 80  # percent of changed lines

    def of(self, kind: Literal["lint", "types"]) -> list[str]:
        given = self.lint if kind == "lint" else self.types
        return [command for command in ([given] if isinstance(given, str) else given) if command.strip()]

    @property
    def commands(self) -> list[str]:
        return [*self.of("lint"), *self.of("types")]


class PhaseAgent(Section, frozen=True):
    agent: str = ""
    model: str = ""


class Agent(Section, frozen=True):
    default: str = "claude"
    model: str = ""
    allow: tuple[str, ...] = ()
    phases: dict[str, PhaseAgent] = field(default_factory=dict)  # by id or number


class Limits(Section, frozen=True):
    tries: Count = 3
    agent_timeout: Seconds = 1800
    cost: Annotated[float, Meta(gt=0)] = 20
    tokens: Count = 20_000_000  # for agents that do not tell their cost
    same_failures: Count = 3
    red_runs: Count = 10
    review_rounds: Count = 3


class Building(Section, frozen=True):
    branch: str = "{kind}/{id}-{slug}"  # empty builds on the current branch
    commit_message: str = ""  # a template; by default, the convention that the repository shows
    supervised: bool = False
    debate: bool = False
    setup: str = ""  # run once in a new worktree
    worktrees: str = ""  # their folder; by default beside the repository
    close_tickets: bool = False  # after `merge`

    def __post_init__(self) -> None:
        for name in re.findall(r"\{(\w+)\}", self.commit_message):
            if name not in ("type", "title", "id", "slug", "ticket"):
                raise ValueError(
                    f"commit_message has {{{name}}}; it takes {{type}}, {{title}}, {{id}}, {{slug}}, {{ticket}}"
                )


class Registry(Section, frozen=True):
    """`.isdlc/projects.toml`."""

    version: Literal[1] = 1
    projects: dict[str, Annotated[str, Meta(pattern=r"^(?!/|.*\.\.)")]] = field(default_factory=dict)


class GitHub(Section, frozen=True):
    repo: Annotated[str, Meta(pattern=r"^$|^[\w.-]+/[\w.-]+$")] = ""  # by default, from the git remote
    url: str = ""  # of an Enterprise Server


class Jira(Section, frozen=True):
    url: str = ""
    projects: tuple[Annotated[str, Meta(pattern=r"^\w+$")], ...] = ()
    cloud: bool | None = None  # by default, whether the address is Atlassian's
    done_status: str = ""


class Config(Section, frozen=True):
    version: Literal[1] = 1
    tests: Tests = field(default_factory=Tests)
    suites: tuple[Suite, ...] = ()  # run after `tests`
    checks: Checks = field(default_factory=Checks)
    agent: Agent = field(default_factory=Agent)
    limits: Limits = field(default_factory=Limits)
    build: Building = field(default_factory=Building)
    github: GitHub = field(default_factory=GitHub)
    jira: Jira = field(default_factory=Jira)

    @property
    def has_coverage(self) -> bool:
        return any("{coverage}" in suite.command for suite in self.all_suites)

    @property
    def all_suites(self) -> list[Suite]:
        main = Suite(self.tests.command, self.tests.dir, self.tests.reports)
        return [suite for suite in (main, *self.suites) if suite.command.strip()]


def load_config(project: Project) -> Config:
    path = project.root / CONFIG
    return read_toml(path, Config) if path.exists() else Config()


def require_settings(project: Project) -> Config:
    settings = load_config(project)
    if not settings.all_suites:
        fix = f"Run `isdlc discover`, or set tests.command in {CONFIG}."
        raise Refusal("ERR-BUILD-004", "There is no test command, so nothing could be proven.", fix)
    return settings
