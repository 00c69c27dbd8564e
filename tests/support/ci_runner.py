"""Runs the shell steps of the shipped build workflow, as a runner would, on clones of a bare repository."""

import json
import os
import subprocess

import yaml

from isdlc.project.content import PACKAGED

JOBS = yaml.safe_load((PACKAGED / "ci/isdlc-build.yml").read_text())["jobs"]
STEPS = {step["id"]: step["run"] for job in JOBS.values() for step in job["steps"] if "id" in step}


def run_matrix(origin, folder, agent):
    """The items that this runner built."""
    folder.mkdir()

    def checkout(name):
        subprocess.run(["git", "clone", "-q", origin, folder / name], check=True)
        return folder / name

    def step(name, clone, **env):
        output = folder / "output"
        output.write_text("")
        environment = os.environ | env | {"GITHUB_OUTPUT": str(output)}
        done = subprocess.run(["bash", "-e", "-c", STEPS[name]], cwd=clone, env=environment, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return dict(line.split("=", 1) for line in output.read_text().splitlines())

    built, clone = [], checkout("plan")
    for item in json.loads(step("ready", clone)["items"]):
        if step("claim", clone, ITEM=item).get("won"):
            step("work", clone, ITEM=item, AGENT=agent)
            step("propose", clone, ITEM=item)
            built.append(item)
            clone = checkout(item)
    return built
