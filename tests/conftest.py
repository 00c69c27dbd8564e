import os
import shutil
import sysconfig
import tempfile

import pytest
from hypothesis import settings
from support import many
from support.repo import Repo
from support.sample import CONFIG, SLUG, advance_to, new_project
from support.shop import begin
from support.tracker_servers import TOKEN, GitHub

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """No test sees the developer's home, git settings or credentials."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = trunk\n"
    )
    kept = {name: os.environ[name] for name in ("SYSTEMROOT", "TMPDIR", "TEMP", "JAVA_HOME") if name in os.environ}
    kept["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
    kept["GOCACHE"] = str(tmp_path_factory.getbasetemp().parent / "go-build")
    # For the copies that isdlc keeps. It has a short name, since Chromium puts a socket there.
    temporary = tempfile.TemporaryDirectory(prefix="t", ignore_cleanup_errors=True)
    kept["TMPDIR"] = temporary.name
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    original = dict(os.environ)
    os.environ.clear()
    os.environ.update(kept, HOME=str(home), PATH=path, LANG="C.UTF-8", ISDLC_DEBUG="1", GIT_CONFIG_NOSYSTEM="1")
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"  # our own plugins would double each inner run
    tempfile.tempdir = None
    yield original
    tempfile.tempdir = None
    temporary.cleanup()
    os.environ.clear()
    os.environ.update(original)


@pytest.fixture
def folder(tmp_path):
    """A plain folder: no git and no init."""
    (tmp_path / "my app").mkdir()
    return Repo(tmp_path / "my app")


@pytest.fixture(scope="session")
def _stages(private_environment, tmp_path_factory):
    made = {}

    def stage(phase):
        if phase not in made:
            made[phase] = repo = new_project(tmp_path_factory.mktemp("stage") / "project")
            if phase:
                repo.json("build", SLUG, "--yes")
                advance_to(repo, phase)
        return made[phase]

    return stage


@pytest.fixture
def at(_stages, tmp_path):
    """`at("06")` is a fresh copy of the sample project, honestly built up to that phase."""

    def copy(phase):
        shutil.copytree(_stages(phase).root, tmp_path / "my app", ignore=shutil.ignore_patterns("__pycache__"))
        return Repo(tmp_path / "my app")

    return copy


@pytest.fixture
def repo(at):
    """The sample project, set up, with its item added."""
    return at("")


def pytest_terminal_summary(terminalreporter):
    for mark, verdict in (("cheat", "blocked"), ("honest", "passed")):
        outcomes = [
            report.passed
            for kind in ("passed", "failed")
            for report in terminalreporter.stats.get(kind, [])
            if ("scenario", mark) in report.user_properties
        ]
        if outcomes:
            terminalreporter.write_line(f"{mark} scenarios {verdict}: {sum(outcomes)} of {len(outcomes)}")


def pytest_collection_modifyitems(items):
    for item in items:
        item.user_properties += [("scenario", mark) for mark in ("cheat", "honest") if item.get_closest_marker(mark)]


@pytest.fixture(scope="session")
def _shops(private_environment, tmp_path_factory):
    made = {}

    def stage(phase):
        if phase not in made:
            made[phase] = repo = Repo(tmp_path_factory.mktemp("shop"))
            for name, text in (many.PROJECT | {CONFIG: many.SETTINGS}).items():
                repo.write(name, text)
            repo.git("init")
            repo.json("init")
            repo.commit()
            if phase:
                begin(repo, phase)
        return made[phase]

    return stage


@pytest.fixture
def shop_at(_shops, tmp_path):
    """`shop_at("06")` is a project whose suite is a shell loop, with the item "One" built up to that phase."""
    return lambda phase: Repo(shutil.copytree(_shops(phase).root, tmp_path / "my app", dirs_exist_ok=True))


@pytest.fixture
def shop(shop_at):
    """That project, set up, with no item."""
    return shop_at("")


@pytest.fixture
def hub(shop, tmp_path, monkeypatch):
    server = GitHub()
    shop.git("init", "--bare", str(tmp_path / "origin.git"))
    shop.git("remote", "add", "origin", str(tmp_path / "origin.git"))
    shop.append(CONFIG, f"[github]\nurl = '{server.url}'\nrepo = 'acme/app'\n")
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", TOKEN)
    yield server
    server.stop()
