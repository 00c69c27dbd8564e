"""Sends events to the hook command that `init` installed."""

import json
import os
import subprocess

from support.repo import Repo


class Host:
    def __init__(self, repo: Repo):
        self.repo = repo
        hook = json.loads(repo.read(".claude/settings.local.json"))["hooks"]["Stop"][0]["hooks"][0]
        self.command = [hook["command"], *hook["args"]]
        self.environment = {"CLAUDE_CODE_SESSION_ATTENDED": "1"}

    def send(self, name, **fields):
        event = {"hook_event_name": name, "session_id": "one", "cwd": str(self.repo.root)} | fields
        done = subprocess.run(
            self.command, input=json.dumps(event), capture_output=True, text=True, env=os.environ | self.environment
        )
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    def typed(self, text, skill="isdlc"):
        """What the person is shown at once, and what the model is told."""
        output = self.send("UserPromptExpansion", command_name=skill, command_args=text)
        return output.get("stopReason", ""), output.get("hookSpecificOutput", {}).get("additionalContext", "")

    def denial(self, tool, agent_type="", **given):
        output = self.send("PreToolUse", tool_name=tool, tool_input=given, agent_type=agent_type).get(
            "hookSpecificOutput"
        )
        return f"{output['permissionDecision']}: {output['permissionDecisionReason']}" if output else ""

    def invoked(self, text):
        """The denial of a Skill call, or else what the model is told after it."""
        given = {"skill": "isdlc", "args": text}
        after = lambda: self.send("PostToolUse", tool_name="Skill", tool_input=given)  # noqa: E731
        return self.denial("Skill", **given) or after()["hookSpecificOutput"]["additionalContext"]

    def edit(self, path, **options):
        return self.denial("Write", file_path=str(self.repo.root / path), **options)

    def stop(self, **fields):
        return self.send("Stop", **fields).get("reason", "")

    def answer(self, question, label):
        return self.send("PostToolUse", tool_name="AskUserQuestion", tool_response={"answers": {question: label}})

    def state(self):
        return json.loads(self.repo.read(".isdlc/state.json"))
