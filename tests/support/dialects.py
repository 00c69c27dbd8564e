"""The same few kinds of test, written for each runner. The product is one function, `value`, which returns 1."""

from collections.abc import Callable
from typing import NamedTuple

from support.stacks import POM, RUST


class Dialect(NamedTuple):
    tools: str  # the stack whose tools it needs
    command: str
    project: dict
    code: str  # the file with `value`
    path: str  # of a test file, by its name
    head: str  # of that file
    test: str  # by its name and body
    expects: str  # a body that wants `value` to be this number
    crashes: str  # a body that ends the process
    set_up: Callable[[str], str]  # puts a test behind a set-up that fails
    twins: str  # two tests of one name, of which only the first passes
    tail: str = ""
    reports: str = ""

    def file(self, name, *tests):
        text = self.head.replace("NAME", name.title()) + "".join(tests) + self.tail
        return {self.path.format(name=name, Name=name.title()): text}

    def case(self, name, body):
        return self.test.replace("NAME", name).replace("BODY", body)

    def wanting(self, name, number):
        return self.case(name, self.expects.replace("NUMBER", str(number)))


def javascript(tools, command, head):
    test = "it('NAME', () => { BODY; });\n"
    return Dialect(
        tools,
        command,
        {"package.json": "{}", "code.js": "exports.value = () => 1;\n"},
        "code.js",
        "test/{name}.test.js",
        head + "const assert = require('assert');\nconst { value } = require('../code.js');\n",
        test,
        "assert.equal(value(), NUMBER)",
        "process.kill(process.pid, 'SIGKILL')",
        lambda test: "describe('group', () => {\nbeforeEach(() => { throw new Error('no'); });\n" + test + "});\n",
        "for (const n of [1, 2]) it('twin', () => { assert.equal(value(), n); });\n",
    )


PYTEST = Dialect(
    "pytest",
    "python -m pytest -q -x --junitxml={junit}",
    {"app.py": "def value():\n    return 1\n"},
    "app.py",
    "tests/test_{name}.py",
    "import os, unittest\nfrom app import value\n\nclass TestIt(unittest.TestCase):\n",
    "    def test_NAME(self):\n        BODY\n",
    "self.assertEqual(value(), NUMBER)",
    "os._exit(3)",
    lambda test: "    @classmethod\n    def setUpClass(cls):\n        raise OSError('no')\n" + test,
    "    def test_twin(self):\n        pass\n"
    "class TestOther(unittest.TestCase):\n    def test_twin(self):\n        assert 0\n",
)
NODE_HEAD = "const { it, describe, beforeEach } = require('node:test');\n"
DIALECTS = {
    "pytest": PYTEST,
    "junit": PYTEST._replace(
        command="sh run.sh {junit}", project=PYTEST.project | {"run.sh": 'python -m pytest -q --junitxml="$1"\n'}
    ),
    "unittest": PYTEST._replace(command="python {unittest} discover -s tests"),
    "jest": javascript("jest", "npx --no-install jest {jest}", ""),
    "vitest": javascript("vitest", "npx --no-install vitest run --globals {vitest}", ""),
    "mocha": javascript("mocha", "npx --no-install mocha {mocha}", ""),
    "node": javascript("node", "node --test {node}", NODE_HEAD),
    "tap": javascript("node", "node --test --test-reporter=tap > {tap}", NODE_HEAD),
    "go": Dialect(
        "go",
        "go test {gotest} ./...",
        {
            "go.mod": "module example.invalid/app\n\ngo 1.19\n",
            "code.go": "package app\n\nfunc Value() int { return 1 }\n",
        },
        "code.go",
        "{name}_test.go",
        'package app\n\nimport "testing"\n\n',
        "func Test_NAME(t *testing.T) { BODY }\n",
        'if Value() != NUMBER { t.Fatal("wrong") }',
        'panic("no")',
        lambda test: test + 'func TestMain(m *testing.M) { panic("no") }\n',
        'func Test_twin(t *testing.T) { t.Run("a", func(t *testing.T) {}); '
        't.Run("a", func(t *testing.T) { t.Fail() }) }\n',
    ),
    "cargo": Dialect(
        "cargo",
        "cargo test --tests -- {libtest}",
        {"Cargo.toml": RUST["Cargo.toml"], "src/lib.rs": "pub fn value() -> i32 { 1 }\n"},
        "src/lib.rs",
        "tests/{name}.rs",
        "",
        "#[test]\nfn NAME() { BODY; }\n",
        "assert_eq!(maths::value(), NUMBER)",
        "std::process::abort()",
        lambda test: 'fn set_up() { panic!("no") }\n' + test.replace("{ ", "{ set_up(); "),
        "mod a { #[test] fn twin() {} }\nmod b { #[test] fn twin() { panic!() } }\n",
    ),
    "maven": Dialect(
        "maven",
        "mvn -B -q --fail-at-end test",
        {
            "pom.xml": POM,
            "src/main/java/app/Code.java": "package app;\nclass Code { static int value() { return 1; } }\n",
        },
        "src/main/java/app/Code.java",
        "src/test/java/app/{Name}Test.java",
        "package app;\npublic class NAMETest {\n",
        "@org.junit.Test public void NAME() { BODY; }\n",
        "org.junit.Assert.assertEquals(NUMBER, Code.value())",
        "Runtime.getRuntime().halt(3)",
        lambda test: "@org.junit.BeforeClass public static void setUp() { throw new Error(); }\n" + test,
        "@org.junit.Test public void twin() {}\n@org.junit.Test public void twin$() { org.junit.Assert.fail(); }\n",
        tail="}\n",
        reports="**/target/surefire-reports/TEST-*.xml",
    ),
}
