from support.sample import CONFIG

CONSTITUTION, OVERVIEW = "docs/isdlc/constitution.md", "docs/isdlc/project.md"


def test_it_serves_an_empty_project_and_catches_up_without_overwriting(folder):
    assert folder.json("discover")["languages"] == []
    folder.append(CONSTITUTION, "\n## Mine\n\nNo tabs.\n")
    folder.append(CONFIG, "\n[limits]\ntries = 7\n")
    package = '{"main": "src/app.js", "scripts": {"lint": "eslint ."}, "dependencies": {"express": "5", "vitest": "4"}}'
    folder.write("package.json", package)
    folder.write("src/app.js", "")
    found = folder.json("discover")
    assert (found["languages"], found["frameworks"], found["entry_points"]) == (
        ["JavaScript"],
        ["express"],
        ["src/app.js"],
    )
    assert found["layout"] == ["src/ (1)"] and found["lint"] == ["npm run --silent lint"]
    assert "{vitest}" in folder.read(CONFIG) and "tries = 7" in folder.read(CONFIG)
    folder.edit(OVERVIEW, "express", "express, which we regret")
    folder.json("discover")
    assert "regret" in folder.read(OVERVIEW) and "No tabs." in folder.read(CONSTITUTION)


def test_an_agent_proposes_and_the_user_decides(repo):
    assert "constitution.proposed.md" in repo.json("discover", "--refine")["brief"]
    assert repo.error("discover", "--accept")["code"] == "ERR-INIT-003"
    proposal = CONSTITUTION.replace(".md", ".proposed.md")
    agent = f"command:(cat {CONSTITUTION}; printf '\\n## Units\\n\\nSeconds only.\\n') > {proposal}"
    assert "+Seconds only." in repo.run("discover", "--refine", "--agent", agent, "--yes").stderr
    assert "Seconds only." not in repo.read(CONSTITUTION)
    assert repo.at_terminal("discover", "--refine", "--agent", agent, answers=[("Take this", "y")])[0] == 0
    assert "Seconds only." in repo.read(CONSTITUTION)
