"""What the hooks cost, and how much text a model is sent.

python benchmarks/engine_cost.py
"""

import json
import re
import sys
import tempfile
from pathlib import Path

import fixtures
from support import sample
from support.events import Host
from support.scripted_api import call, say, scripted_claude
from timing import measure

BUG = {
    "bug-report.md": "## Expected\n\n- AC-1: ` 5s` is 5.\n\n## Cause\n\n`durations.py:9`\n\n"
    "| File |\n|-|\n| durations.py |\n",
    "test-strategy.md": "| Criterion | Test |\n|-|-|\n| AC-1 | test_padding |\n",
    "../../../tests/test_padding.py": "import durations\ndef test_padding():\n    assert durations.parse(' 5s') == 5\n",
}


def times(repo):
    hook, bare = Host(repo).command, [sys.executable, "-I", "-S", "-c", "pass"]
    floor = measure(bare, repo.root, runs=101).seconds
    print("| Hook event | ms | Bare interpreter starts |\n|---|---|---|")
    edit = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": {"file_path": sample.NEW_TESTS}}
    events = {"An edit": edit, **{name: {"hook_event_name": name} for name in ("UserPromptSubmit", "Stop")}}
    for name, event in events.items():
        taken = measure(hook, repo.root, runs=101, stdin=json.dumps(event).encode()).seconds
        print(f"| {name} | {taken * 1000:.0f} | {taken / floor:.1f} |")


def sent(repo, folder, command, files_of):
    """Bytes of our prompts, and of the whole first request of each turn, from the API's own log."""

    def script(request):
        files = files_of(re.search(r"# Phase (\d\d)", request.text)[1])
        reads = [call("Read", file_path=str(repo.root / name)) for name in files]
        writes = [call("Write", file_path=str(repo.root / name), content=text) for name, text in files.items()]
        return [reads, writes, [say("Done.")]][request.turn]

    with scripted_claude(folder, script) as (env, requests):
        assert repo.json(*command, "--agent", "claude", env=env)["state"] == "done"
    openings = [request for request in requests if not request.turn]
    ours = sum(len(b["text"].encode()) for r in openings for b in r.blocks if b.get("text", "").startswith("# Phase"))
    return f"{len(openings)} | {ours:,} | {sum(len(json.dumps(request.body)) for request in openings):,}"


def fix_files(phase):
    folder, code = "docs/requirements/crash-on-padding", sample.DEMO["project"][sample.CODE]
    return {
        "01": {str(Path(folder, name)).replace(f"{folder}/../../../", ""): text for name, text in BUG.items()},
        "06": {sample.CODE: code.replace('", text)', '", text.strip())')},
        "08": {f"{folder}/code-review-report.md": "Verdict: approve\n"},
    }[phase]


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    fixtures.clean_environment(folder)
    timed, feature, fix = (sample.new_project(folder / kind) for kind in ("timed", "feature", "fix"))
    sample.start(timed, "05")
    sample.do(timed, "05")
    times(timed)
    headers = (
        re.findall(r"(?m)^(?:name|description): (.*)", p.read_text()) for p in timed.root.glob(".claude/**/*.md")
    )
    print(f"\nStanding bytes: {len(timed.read('CLAUDE.md').encode()) + sum(len(''.join(h)) for h in headers)}")
    print("\n| Work | Turns | Bytes of briefs | With the host's own prompt and tools |\n|---|---|---|---|")
    print(f"| Feature | {sent(feature, folder, ('build', sample.SLUG), sample.files_of)} |")
    print(f"| Fix | {sent(fix, folder, ('fix', 'Crash on padding'), fix_files)} |")
