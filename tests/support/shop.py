"""Steps through the build of the item "One" in the `shop` project, whose suite costs next to nothing."""

import contextlib
import json

from support import many

DIR = "docs/requirements/one"
BRANCH = "feature/REQ-0001-one"
# In pieces, so that no scanner takes this file for a leak.
TOKEN = "ghp" + "_" + "Zq8LrT2mVx5KbN7cWd4YfH9sJp3GuA6eXo1i"
PRIVATE_KEY = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAA\n-----END OPENSSH PRIVATE KEY-----\n"


def do(shop, phase, item="one"):
    with contextlib.chdir(shop.root):
        many.work(phase, item, f"docs/requirements/{item}")


def go_to(shop, phase="done", item="one"):
    answer = shop.json("status")
    while answer["state"] != "done" and not answer["phase"].startswith(phase):
        do(shop, answer["phase"], item)
        answer = shop.json("advance")
    return answer


def begin(shop, phase="done", title="One"):
    return go_to(shop, phase, shop.json("build", title, "--yes", "--light")["item"])


def plan(shop, *names, change="new"):
    shop.append(f"{DIR}/impact-analysis.md", "".join(f"| `{name}` | {change} |\n" for name in names))


def in_history(shop, revision="HEAD"):
    """Every path that any commit has had."""
    return set(shop.git("-c", "core.quotePath=false", "log", "--format=", "--name-only", revision).split("\n"))


def hook(shop, name, script):
    shop.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n")
    (shop.root / ".git/hooks" / name).chmod(0o755)


def edit_evidence(shop, **fields):
    shop.write(f"{DIR}/evidence.json", json.dumps(json.loads(shop.read(f"{DIR}/evidence.json")) | fields))


def waive(shop, reason="Meant"):
    assert shop.at_terminal("waive", "--reason", reason)[0] == 0
