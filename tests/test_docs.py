"""The manual says what the product does."""

import re
import shlex
from pathlib import Path

import msgspec
import pytest
from support.reference import reference
from support.sample import DEMO

from isdlc.cli.parser import parse
from isdlc.demo.script import recorded_agent
from isdlc.phases.definition import load_workflow
from isdlc.phases.steps import load_steps
from isdlc.project.config import Config
from isdlc.project.layout import Project
from isdlc.project.toml_files import read_toml

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def commands(text):
    return [shlex.split(line, comments=True)[1:] for line in text.splitlines() if line.startswith("isdlc ")]


def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text(encoding="utf-8") == reference(), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_lead_somewhere(page):
    for argv in commands("\n".join(blocks(page, "sh"))):
        assert parse(argv).verb, argv
    for target in re.findall(
        r"\]\(([\w./-]+\.(?:md|png))", re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
    ):
        assert (page.parent / target).exists(), target


def test_the_readmes_walk_through_runs(folder):
    for name, text in DEMO["project"].items():
        folder.write(name, text)
    folder.git("init")
    folder.commit()
    walk = next(block for block in blocks(PAGES[0], "sh") if "isdlc init" in block)
    for argv in commands(walk):
        folder.json(*argv, *["--agent", recorded_agent()] * (argv[0] in ("analyze", "build")))
    assert folder.git("branch", "--show-current") == "trunk" and "[x]" in folder.read("BACKLOG.md")


def test_every_setting_is_documented():
    text = (ROOT / "docs/configuration.md").read_text(encoding="utf-8")
    sections = {name: keys for name, keys in msgspec.to_builtins(Config()).items() if isinstance(keys, dict)}
    assert [f"{name}.{key}" for name, keys in sections.items() for key in keys if f"`{name}.{key}`" not in text] == []


def test_the_examples_of_settings_steps_and_workflows_load(folder):
    for page in PAGES:
        for block in blocks(page, "toml"):
            is_workflow = "[[phases]]" in block
            folder.write(name := ".isdlc/workflows/own.toml" if is_workflow else "example.toml", block)
            folder.write(".isdlc/briefs/10-tidy.md", "Tidy.")
            assert load_workflow(Project(folder.root), "own") if is_workflow else read_toml(folder.root / name, Config)
    step = next(block for block in blocks(ROOT / "docs/customising.md", "markdown") if "step_id" in block)
    folder.write(".isdlc/steps/02-05-threats.md", step)
    assert "02-05" in [step.id for step in load_steps(Project(folder.root))]
