"""One small feature, `double`, in each stack: the project before, its new test, and its code, wrong and right."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

TOOLS = Path(__file__).parents[1] / "tools"


class Stack(NamedTuple):
    needs: str  # a program, or a package in tests/tools
    before: dict
    test: tuple  # file, text appended to it, and the test's name in the strategy
    code: tuple  # file, and text put in with FACTOR to fill
    expect: str  # in the command that init should choose


def javascript(needs, package, imports, check, expect):
    def test(name, call, value):
        return f"describe('maths', () => {{\n  it('{name}', () => {{\n    {check.format(call, value)};\n  }});\n}});\n"

    esm = "import" in imports
    load = "import {{ {} }} from '../maths.js';\n" if esm else "const {{ {} }} = require('../maths.js');\n"
    define = "export const {} = (n) => {};\n" if esm else "exports.{} = (n) => {};\n"
    before = {
        "package.json": package,
        "maths.js": define.format("same", "n"),
        "test/same.test.js": imports + load.format("same") + test("keeps a number", "same(1)", 1),
    }
    new = imports + load.format("double") + test("doubles, as promised", "double(21)", 42)
    name = "test/double.test.js::doubles, as promised"
    return Stack(
        needs, before, ("test/double.test.js", new, name), ("maths.js", define.format("double", "n * FACTOR")), expect
    )


NODE_IMPORTS = "import { describe, it } from 'node:test';\nimport assert from 'node:assert';\n"
UNITTEST = (
    "import unittest\nfrom maths import {0}\n\nclass T(unittest.TestCase):\n    def test_{0}(self):\n        {1}\n"
)
GO_TEST = (
    'package maths\n\nimport "testing"\n\nfunc Test{0}(t *testing.T) {{\n\tt.Run("one case", func(t *testing.T) {{\n'
)
GO_TEST += '\t\tif got := {0}({1}); got != {2} {{\n\t\t\tt.Errorf("got %d", got)\n\t\t}}\n\t}})\n}}\n'
JAVA_TEST = "package app;\npublic class {0}Test {{\n  @org.junit.Test public void works() {{\n"
JAVA_TEST += "    org.junit.Assert.assertEquals({2}, {0}.of({1}));\n  }}\n}}\n"
JAVA = "package app;\npublic class {} {{ public static int of(int n) {{ return {}; }} }}\n"
PLUGINS = {"resources": "3.3.0", "compiler": "3.10.1", "surefire": "2.22.3"}  # as Debian packages them
PLUGIN = "<plugin><artifactId>maven-{}-plugin</artifactId><version>{}</version></plugin>"
POM = f"""<project><modelVersion>4.0.0</modelVersion><groupId>app</groupId><artifactId>app</artifactId>
<version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source>
<maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>
</dependencies><build><plugins>
{"".join(PLUGIN.format(*pair) for pair in PLUGINS.items())}
</plugins></build></project>"""
RUST = {
    "Cargo.toml": '[package]\nname = "maths"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "pub mod sums;\n\n/// ```\n/// assert_eq!(maths::same(1), 1);\n/// ```\n"
    "pub fn same(n: i32) -> i32 { n }\n",
    "src/sums.rs": "pub fn zero() -> i32 { 0 }\n",
}
RUST_TEST = "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn doubles() {\n"
RUST_TEST += "        assert_eq!(super::double(21), 42);\n    }\n}\n"

STACKS = {
    "unittest": Stack(
        "python",
        {"maths.py": "def same(n):\n    return n\n", "tests/test_same.py": UNITTEST.format("same", "assert same(1)")},
        ("tests/test_double.py", UNITTEST.format("double", "self.assertEqual(double(21), 42)"), "T.test_double"),
        ("maths.py", "def double(n):\n    return n * FACTOR\n"),
        "{unittest} discover -s tests",
    ),
    "node": javascript(
        "node", '{"type": "module", "scripts": {"test": "node --test"}}', NODE_IMPORTS, "assert.equal({}, {})", "{node}"
    ),
    "vitest": javascript(
        "vitest",
        '{"type": "module", "scripts": {"test": "vitest --bail=1"}}',
        "import { describe, expect, it } from 'vitest';\n",
        "expect({}).toBe({})",
        "vitest run --bail=1 {vitest}",
    ),
    "jest": javascript("jest", '{"devDependencies": {"jest": "*"}}', "", "expect({}).toBe({})", "jest {jest}"),
    "mocha": javascript(
        "mocha",
        '{"scripts": {"test": "./node_modules/.bin/mocha --bail --reporter dot"}}',
        "const assert = require('assert');\n",
        "assert.equal({}, {})",
        '"./node_modules/.bin/mocha --bail --reporter dot {mocha}"',
    ),
    "go": Stack(
        "go",
        {
            "go.mod": "module example.invalid/app\n\ngo 1.19\n",
            "maths/maths.go": "package maths\n\nfunc Same(n int) int { return n }\n",
            "maths/same_test.go": GO_TEST.format("Same", 1, 1),
        },
        ("maths/double_test.go", GO_TEST.format("Double", 21, 42), "maths/double_test.go::TestDouble"),
        ("maths/maths.go", "\nfunc Double(n int) int { return n * FACTOR }\n"),
        "{gotest}",
    ),
    "cargo": Stack(
        "cargo",
        RUST,
        ("src/sums.rs", RUST_TEST, "src/sums.rs::tests::doubles"),
        ("src/sums.rs", "\npub fn double(n: i32) -> i32 { n * FACTOR }\n"),
        "{libtest}",
    ),
    "maven": Stack(
        "/usr/share/maven-repo/org/apache/maven/plugins/maven-surefire-plugin/2.22.3",
        {
            "pom.xml": POM,
            "src/main/java/app/Same.java": JAVA.format("Same", "n"),
            "src/test/java/app/SameTest.java": JAVA_TEST.format("Same", 1, 1),
        },
        ("src/test/java/app/TwiceTest.java", JAVA_TEST.format("Twice", 21, 42), "app.TwiceTest#works"),
        ("src/main/java/app/Twice.java", JAVA.format("Twice", "n * FACTOR")),
        "mvn",
    ),
}


def require(needs):
    if not (shutil.which(needs) or (TOOLS / "node_modules" / needs).exists()):
        pytest.skip(f"{needs} is not installed; .ci/run installs it")


def tools_for(name, tmp_path):
    """Make the folder `my app` with what this runner needs, and return the files to commit in it."""
    require(STACKS[name].needs if name in STACKS else "python")
    files = {}
    root = tmp_path / "my app"
    root.mkdir()
    if name in ("jest", "vitest", "mocha"):
        (root / "node_modules").symlink_to(TOOLS / "node_modules")
    if name == "unittest":  # in the project's own environment, which has no pytest
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", root / ".venv"], check=True)
    if name == "maven":
        mirror = "<mirror><id>system</id><mirrorOf>*</mirrorOf><url>file:///usr/share/maven-repo</url></mirror>"
        local = f"<localRepository>{tmp_path}/m2</localRepository>"
        (tmp_path / "settings.xml").write_text(f"<settings>{local}<mirrors>{mirror}</mirrors></settings>")
        files |= {
            ".mvn/maven.config": f"-DforkCount=0 -s {tmp_path}/settings.xml",
            ".mvn/jvm.config": "-XX:TieredStopAtLevel=1",
        }
    return files | {".gitignore": "node_modules\n.venv\ntarget\nCargo.lock\n"}
