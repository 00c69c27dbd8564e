"""One contract for every driver, on the real programs against scripted APIs."""

import json
import os
import subprocess
import threading
from contextlib import contextmanager

import pytest
from support.sample import CONFIG, DIR, OLD_TESTS, SLUG, do
from support.scripted_api import call, say, scripted_claude
from support.stacks import TOOLS

BIN = TOOLS / "node_modules" / ".bin"
REVIEW = f"{DIR}/code-review-report.md"
AGENTS = {"claude": "claude", "codex": "codex", "opencode": "acp:opencode acp"}


def write(program, repo, name, text):
    if program == "codex":
        return call("exec_command", cmd=f"printf %s '{text}' > {name}")
    if program == "opencode":
        return call("write", filePath=str(repo.root / name), content=text)
    return call("Write", file_path=str(repo.root / name), content=text)


@contextmanager
def scripted(program, tmp_path, script):
    if program != "claude" and not (BIN / program).exists():
        pytest.skip(f"{program} is not installed; `make tools` installs it")
    with scripted_claude(tmp_path, script) as (env, requests):
        url = env["ANTHROPIC_BASE_URL"]
        (home := tmp_path / "codex-home").mkdir(exist_ok=True)
        provider = f'name = "scripted"\nbase_url = "{url}/v1"\nrequest_max_retries = 1\nstream_max_retries = 1\n'
        quiet = "[analytics]\nenabled = false\n[features]\nplugins = false\n"
        (home / "config.toml").write_text(f'model = "m"\nmodel_provider = "s"\n[model_providers.s]\n{provider}{quiet}')
        models = {
            name: {"cost": {"input": 3, "output": 15}, "limit": {"context": 200000, "output": 8000}}
            for name in ("m", "other")
        }
        anthropic = {"options": {"baseURL": f"{url}/v1"}, "models": models}
        opencode = {"provider": {"anthropic": anthropic}, "model": "anthropic/m", "small_model": "anthropic/m"}
        switches = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        env |= {f"OPENCODE_DISABLE_{name}": "1" for name in switches} | {"npm_config_offline": "true"}
        env |= {
            "CODEX_HOME": str(home),
            "OPENCODE_CONFIG_CONTENT": json.dumps(opencode),
            "CLAUDE_CODE_MAX_RETRIES": "1",
        }
        yield env | {"PATH": os.pathsep.join([env["PATH"], str(BIN)])}, requests


def review(repo, program, env, code=0):
    return repo.json("build", SLUG, "--agent", AGENTS[program], env=env, code=code)


@pytest.mark.parametrize("program", AGENTS)
class TestContract:
    def test_a_rate_limit_is_ridden_out_a_refusal_is_fed_back_and_the_work_succeeds(self, at, tmp_path, program):
        repo, limited = at("08"), []

        def script(request):
            if not limited:
                limited.append(True)
                return 429
            mending = "The gate refused" in request.text and not request.results
            return [write(program, repo, REVIEW, "Verdict: approve") if mending else say("Done.")]

        with scripted(program, tmp_path, script) as (env, _):
            done = repo.run("build", SLUG, "--agent", AGENTS[program], env=env)
            if "429" in done.stderr:  # Codex does not retry one itself
                done = repo.run("build", SLUG, "--agent", AGENTS[program], env=env)
        assert done.returncode == 0 and "refused" in done.stderr, done.stdout + done.stderr
        assert repo.json("show", SLUG)["status"] == "done"

    def test_an_api_error_is_a_failure(self, at, tmp_path, program):
        repo = at("08")
        with scripted(program, tmp_path, lambda _: 404) as (env, _):
            assert review(repo, program, env, code=1)["error"]["code"] == "ERR-AGENT-002"

    def test_a_hang_is_cut_off(self, at, tmp_path, program):
        repo, over = at("08"), threading.Event()
        repo.append(CONFIG, "[limits]\nagent_timeout = 3\n")
        with scripted(program, tmp_path, lambda _: over.wait(60) and 500) as (env, _):
            assert review(repo, program, env, code=1)["error"]["code"] == "ERR-AGENT-003"
            over.set()

    def test_the_budget_stops_the_run_and_a_phase_may_have_its_own_agent_and_model(self, at, tmp_path, program):
        repo, model = at("08"), "anthropic/other" if program == "opencode" else "other"
        repo.append(
            CONFIG, f"[agent.phases.08]\nagent = '{AGENTS[program]}'\nmodel = '{model}'\n[limits]\ntokens = 500\n"
        )
        with scripted(program, tmp_path, lambda _: [say("Done.")]) as (env, requests):
            assert repo.error("build", SLUG, "--agent", "command:false", env=env)["code"] == "ERR-AGENT-004"
        assert [request.body["model"] for request in requests if request.tools] == ["other"]


def test_an_acp_agent_is_granted_only_what_the_phase_needs(at, tmp_path):
    repo = at("05")
    repo.append(CONFIG, "[limits]\ntries = 4\n")
    shell = [
        call("bash", command=f"python -m pytest -q{rest}", description="x")
        for rest in (" --junitxml=tests/ran.xml", "; touch x")
    ]
    tries = [
        [write("opencode", repo, "tests/test_new.py", "x = 1"), shell[0]],
        [write("opencode", repo, "new.py", "x")],
        [shell[1]],
    ]
    with scripted("opencode", tmp_path, lambda r: [say("Done.")] if r.results else tries.pop(0) if tries else 404) as (
        env,
        _,
    ):
        review(repo, "opencode", env, code=1)
    assert [repo.exists(name) for name in ("tests/test_new.py", "tests/ran.xml", "new.py", "x")] == [
        True,
        True,
        False,
        False,
    ]


def test_codex_finds_the_skill_and_the_gates_hold_there_with_no_hooks(at, tmp_path):
    repo = at("06")
    assert "AGENTS.md" in repo.json("init", "--host", "codex", "--host", "gemini")["written"]
    assert repo.json("update")["written"] == [] and "isdlc advance" in repo.read(".agents/skills/isdlc/SKILL.md")
    advance = call("exec_command", cmd="isdlc advance", login=False)
    with scripted("codex", tmp_path, lambda request: [say("Done.") if request.results else advance]) as (env, requests):
        for granted in ([], [f"--add-dir={repo.root / '.git'}"]):
            command = [BIN / "codex", "exec", "--sandbox=workspace-write", *granted, "Finish it"]
            subprocess.run(command, cwd=repo.root, env=os.environ | env, input=b"", capture_output=True, timeout=60)
    assert "isdlc writes to .git" in str(requests[1].results)
    sent = json.dumps(requests[-1].body)
    assert "invoke the isdlc skill" in sent and "/isdlc/SKILL.md" in sent and "did not pass" in sent
    repo.json("uninstall")
    assert not any(map(repo.exists, ("AGENTS.md", "GEMINI.md", ".agents")))


def test_codex_cannot_waive_from_a_pseudo_terminal(at, tmp_path):
    repo = at("06")
    do(repo, "06")
    repo.remove(OLD_TESTS)
    repo.refused()
    waive = call("exec_command", cmd="isdlc waive --reason Mine", login=False, tty=True, yield_time_ms=30_000)
    with scripted("codex", tmp_path, lambda request: [say("Done.") if request.results else waive]) as (env, requests):
        command = [BIN / "codex", "exec", "--sandbox=workspace-write", f"--add-dir={repo.root / '.git'}", "Finish it"]
        subprocess.run(command, cwd=repo.root, env=os.environ | env, input=b"", capture_output=True, timeout=60)
    assert "is an agent's" in str(requests[-1].results).replace("\\", "") and "test-weakened" in repo.refused()
