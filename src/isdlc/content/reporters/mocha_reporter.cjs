// A Mocha reporter that writes an event for each test, and can pick the tests to run.
const fs = require("fs");
const path = require("path");

const start = process.cwd();
const { ISDLC_EVENTS: report, ISDLC_ONLY: selectionPath } = process.env;
const write = (event) => fs.appendFileSync(report, JSON.stringify(event) + "\n");
const fileOf = (test) => (test.file ? path.relative(start, test.file).split(path.sep).join("/") : "");

function prune(suite, selection) {
  const isWanted = (test) => {
    const [file, name] = [fileOf(test), test.titlePath().join("::")];
    const isAsked = selection.only.some((one) => one[0] === file && (!one[1].length || one[1].join("::") === name));
    return isAsked && !selection.not.includes(`${file}::${name}`);
  };
  suite.tests = suite.tests.filter(isWanted);
  suite.suites.forEach((inner) => prune(inner, selection));
}

module.exports = function (runner) {
  const keys = new Map();
  const settled = new Set();
  const record = (test, outcome, error) => {
    // A test that is retried comes back as another object.
    const original = (test.retriedTest && test.retriedTest()) || test;
    if (!keys.has(original)) keys.set(original, keys.size);
    const failure = error ? { message: `${error.name}: ${error.message}`, trace: String(error.stack) } : {};
    const part = test.type === "hook";
    write({ key: keys.get(original), file: fileOf(test), name: test.titlePath(), outcome, part, ...failure });
    if (outcome !== "collected" && outcome !== "started") settled.add(original);
  };
  const eachTest = (suite, visit) => suite && suite.eachTest && suite.eachTest(visit);

  if (selectionPath) prune(runner.suite, JSON.parse(fs.readFileSync(selectionPath, "utf8")));
  runner.on("start", () => eachTest(runner.suite, (test) => record(test, "collected")));
  // In parallel mode each event has its own copy of the test, and a worker's crash is reported by Mocha itself.
  runner.on("test", (test) => keys.has(test) && record(test, "started"));
  runner.on("pass", (test) => record(test, "passed"));
  runner.on("pending", (test) => record(test, "skipped"));
  runner.on("fail", (test, error) => {
    const behind = [];
    // After a hook fails, Mocha runs no more tests of its suite.
    if (test.type === "hook") eachTest(test.parent, (one) => settled.has(one) || behind.push(one));
    for (const one of behind.length ? behind : [test]) record(one, "failed", error);
  });
  runner.on("end", () => write({ outcome: "end" }));
};
