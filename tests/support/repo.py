"""A project that tests drive through the real command."""

import json
import os
import subprocess
import sys
from pathlib import Path

ISDLC = [sys.executable, "-m", "isdlc"]


class Repo:
    def __init__(self, root):
        self.root = Path(root)

    def run(self, *args, cwd=".", stdin="", env=None):
        done = subprocess.run(
            [*ISDLC, *args],
            cwd=self.root / cwd,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
        )
        assert "Traceback (most recent call last):\n  File" not in done.stderr, done.stderr
        return done

    def json(self, verb, *args, code=0, **options):
        done = self.run(verb, "--json", *args, **options)
        assert done.returncode == code, done.stdout + done.stderr
        return json.loads(done.stdout)

    def error(self, *args, code=1, **options):
        return self.json(*args, code=code, **options)["error"]

    def refused(self, *args):
        """The blockers of a refused gate, as one string."""
        answer = self.json(*args or ["advance"], code=3)
        return "\n".join(f"{b['code']}: {b['message']} {b['fix']}" for b in answer["blockers"])

    def at_terminal(self, *args, answers=(), env=None):
        """Run under a pseudo-terminal. Each answer is (text to wait for, keys to send)."""
        import pexpect

        environment = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"} | (env or {})
        child = pexpect.spawn(ISDLC[0], [*ISDLC[1:], *args], cwd=self.root, env=environment, encoding="utf-8")
        screen = ""
        for awaited, keys in answers:
            child.expect_exact(awaited)
            screen += child.before + child.after
            child.send(keys)
        screen += child.read()
        child.close()
        return child.exitstatus, screen

    def git(self, *args):
        return subprocess.run(["git", *args], cwd=self.root, check=True, capture_output=True, text=True).stdout.strip()

    def commit(self, message="work", *options):
        self.git("add", "--all")
        self.git("commit", "--message", message, *options)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def append(self, name, text):
        self.write(name, self.read(name) + text)

    def edit(self, name, old, new):
        assert old in self.read(name), f"{old!r} is not in {name}"
        self.write(name, self.read(name).replace(old, new))

    def remove(self, name):
        (self.root / name).unlink()

    def exists(self, name):
        return (self.root / name).exists()

    def meta(self, slug):
        return json.loads(self.read(f"docs/requirements/{slug}/meta.json"))
