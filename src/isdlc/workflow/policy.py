"""What an agent may write now. Stored in the state, where the per-edit hook reads it with no imports."""

import re

from msgspec import Struct

from isdlc.project.layout import BACKLOG, CONFIG, CONSTITUTION, EVIDENCE, ITEMS, META, REPORT, REQUIREMENTS, REVIEW
from isdlc.workflow.build import Build

ORCHESTRATOR, REVIEWER = "sdlc-orchestrator", "sdlc-reviewer"


class Rule(Struct, array_like=True):
    """The first that matches decides."""

    literal: str  # in every path that matches, so that few patterns need compiling
    pattern: str
    refusal: str  # empty allows
    agent: str = ""  # if it binds only one


def writable(build: Build) -> list[str]:
    """In gitignore syntax."""
    if build.step == "critic":
        return [f"/{ITEMS}/{build.item}/{build.critique}"]
    if build.phase.writes == "code":
        return ["/**"]
    own = [f"/{ITEMS}/{build.item}/**"]
    if build.phase.writes == "documents":
        return own
    from isdlc.runners import files  # here, since `status` loads no runner

    inline, data = (
        files.holding_inline_tests(build.settings.all_suites),
        [f"**/{name}/**" for name in files.DATA_FOLDERS],
    )
    return [*own, *inline, *data, *files.test_patterns(build.settings.tests.paths), *files.beside_tests()]


def edit_rules(build: Build) -> list[Rule]:
    folder = f"{ITEMS}/{build.item}/"
    phase = f"{build.id} is in {build.phase.id}"
    rules = [
        *(_exact(folder + name, "Only isdlc writes this file.") for name in (META, EVIDENCE, REPORT)),
        *(_exact(name, f"{phase}, and its settings and rules are frozen.") for name in (CONFIG, CONSTITUTION)),
        _exact(folder + REVIEW, f"You wrote the code. Launch {REVIEWER} instead.", ORCHESTRATOR),
    ]
    for judged in ("critiques/", "review-parts/"):
        rules.append(Rule(judged, re.escape(folder + judged), f"It is your work. Launch {REVIEWER}.", ORCHESTRATOR))
    if build.is_red:
        corridor = "The tests are red. Mend the code and run `isdlc advance`; the criteria stay as they are."
        rules.append(_exact(folder + REQUIREMENTS, corridor))
    # Any item may be added and analyzed beside a build.
    rules += [Rule(f"{ITEMS}/", re.escape(f"{ITEMS}/"), ""), _exact(BACKLOG, "")]
    if build.waiting:
        return [*rules, Rule("", "", f"{build.waiting} {build.id} is waiting for a person: stop, and tell them.")]
    if build.phase.writes == "code":
        return rules
    from pathspec import GitIgnoreSpec

    scope = "tests, and documents" if build.phase.writes == "tests" else "documents"
    refusal = f"{phase}, which writes only {scope} in {folder}. Run `isdlc next` for its brief."
    for line in reversed(writable(build)):
        for pattern in GitIgnoreSpec.from_lines([line]).patterns:
            if pattern.regex:
                literal = "" if re.search(r"[\[\\]", line) else max(re.split(r"[*?/!]", line), key=len)
                rules.append(Rule(literal, pattern.regex.pattern, "" if pattern.include else refusal))
    return [*rules, Rule("", "", refusal)]


def _exact(path: str, refusal: str, agent: str = "") -> Rule:
    return Rule(path, f"{re.escape(path)}$", refusal, agent)
