"""`.isdlc/config.toml`. Every setting has a default."""

import re
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Struct, ValidationError, convert, field

from isdlc.project.errors import Refusal
from isdlc.project.files import read_text
from isdlc.project.layout import CACHE, CONFIG, Project

Seconds = Annotated[float, Meta(gt=0, le=7 * 86_400)]
Count = Annotated[int, Meta(ge=1)]
Shape = TypeVar("Shape")


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error: ignoring it would switch a check off in silence."""


class Tests(Section, frozen=True):
    command: str = ""
    timeout: Seconds = 1800
    paths: tuple[str, ...] = ()  # test files beyond the usual names

    @property
    def has_report(self) -> bool:
        return "{junit}" in self.command

    @property
    def has_coverage(self) -> bool:
        return "{coverage}" in self.command

    @property
    def by_hand(self) -> str:
        """The command without its report options, for a worker to run."""
        plain = re.sub(r" +-\S*=\S*\{(?:junit|coverage)\}\S*", "", self.command)
        return re.sub(r"\{(junit|coverage)\}", rf"{CACHE}/\1.out", plain)


class Checks(Section, frozen=True):
    lint: str = ""
    types: str = ""
    coverage: Annotated[float, Meta(ge=0, le=100)] = 80  # percent of changed lines

    @property
    def commands(self) -> list[str]:
        return [command for command in (self.lint, self.types) if command]


class Agent(Section, frozen=True):
    default: str = "claude"
    model: str = ""
    allow: tuple[str, ...] = ()


class Limits(Section, frozen=True):
    tries: Count = 3
    agent_timeout: Seconds = 1800
    cost: Annotated[float, Meta(gt=0)] = 20
    same_failures: Count = 3
    red_runs: Count = 10
    review_rounds: Count = 3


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
    checks: Checks = field(default_factory=Checks)
    agent: Agent = field(default_factory=Agent)
    limits: Limits = field(default_factory=Limits)
    github: GitHub = field(default_factory=GitHub)
    jira: Jira = field(default_factory=Jira)


def load_config(project: Project) -> Config:
    path = project.root / CONFIG
    return read_toml(path, Config) if path.exists() else Config()


def read_toml(path: Path, shape: type[Shape]) -> Shape:
    import tomllib

    try:
        return convert(tomllib.loads(read_text(path)), shape)
    except (tomllib.TOMLDecodeError, ValidationError, RecursionError) as error:
        raise Refusal("ERR-CONFIG-001", f"{path} is not valid: {error}", "Mend it and try again.") from None
