import pytest
from support.events import Host
from support.repo import Repo
from support.sample import DEMO, SLUG, advance_to, do

FOLDERS = ("services/api", "web")


@pytest.fixture
def mono(folder):
    for place in FOLDERS:
        for name, text in DEMO["project"].items():
            folder.write(f"{place}/{name}", text)
    folder.git("init")
    folder.json("init")
    assert [project["name"] for project in folder.json("project", "scan")["projects"]] == ["api", "web"]
    folder.commit()
    return folder


def test_the_flag_the_folder_or_the_selection_chooses(mono):
    assert "api, web" in mono.error("add", "Lost")["fix"] and "api, web" in mono.error("list", "--project", "x")["fix"]
    assert "`isdlc --project api analyze" in mono.run("--project", "api", "add", "By flag").stdout
    mono.json("add", "By folder", cwd="web/tests")
    mono.json("project", "select", "web")
    mono.json("add", "By selection")
    assert [item["title"] for item in mono.json("list")["items"]] == ["By folder", "By selection"]
    assert [item["title"] for item in mono.json("list", cwd="services/api")["items"]] == ["By flag"]
    assert mono.error("project", "add", "..")["code"] == "ERR-PROJECT-002"


def test_the_constitution_is_shared_unless_overridden(mono):
    mono.write("web/docs/isdlc/constitution.md", "## Web\n\nWorks without JavaScript.\n")
    api, web = (mono.json("analyze", "Days", "--yes", "--project", name)["brief"] for name in ("api", "web"))
    assert "Scope:" in api and "Work in `services/api/`" in api
    assert "without JavaScript" in web and "Scope:" not in web


def test_two_projects_are_built_independently_in_one_checkout(mono):
    api, web = (Repo(mono.root / place) for place in FOLDERS)
    for project in (api, web):
        project.json("build", DEMO["request"], "--yes")
    for phase in ("02", "06", "08"):
        for project in (api, web):
            advance_to(project, phase)
    for project, place in zip((api, web), FOLDERS, strict=True):
        do(project, "08")
        branch = project.json("advance")["branch"]
        assert branch.startswith(f"{place.split('/')[-1]}/feature/") and branch.endswith(SLUG)
        assert all(path.startswith(place) for path in mono.git("diff", "--name-only", "trunk", branch).split("\n"))
        project.json("verify", "--base", "trunk")


def test_in_claude_code_the_named_project_is_the_orchestrators_too(mono):
    host = Host(mono)
    assert "MANDATORY" in host.typed("--project api build Days --add")[1]
    assert mono.json("next")["item"] == "days" and "MANDATORY" in host.stop()
    assert host.edit("services/api/durations.py") and not host.edit("web/durations.py")
