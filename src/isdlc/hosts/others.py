"""Hosts that read AGENTS.md and `.agents/skills`. They have no hooks of ours; the gates hold without."""

import re

from isdlc.hosts import claude
from isdlc.hosts.placing import Piece
from isdlc.project.content import filled
from isdlc.project.layout import Project

HOSTS = ("codex", "opencode", "cursor", "copilot", "gemini")
SKILL = ".agents/skills/isdlc/SKILL.md"


def pieces(project: Project, for_gemini: bool) -> list[Piece]:
    orchestrator = claude.skills_and_agents(project)["agents/sdlc-orchestrator.md"]
    steps = "\n".join(re.findall(r"(?m)^\d\. .*", orchestrator))
    skill = filled(project, "agents/SKILL.md", steps=steps)
    # Gemini reads AGENTS.md only if it is set to.
    files = ["AGENTS.md", *(["GEMINI.md"] if for_gemini else [])]
    return [Piece(SKILL, skill), *(Piece(name, claude.intents(project), is_block=True) for name in files)]
