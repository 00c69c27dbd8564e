// Writes a JSON line for each test. Mocha's own reports run a test's groups together, and most leave out its file.
const fs = require("fs");
const path = require("path");

module.exports = function (runner, options) {
  const report = options.reporterOption.output;
  fs.writeFileSync(report, "");
  const record = (outcome) => (test, error) => {
    const file = test.file && path.relative(process.cwd(), test.file).split(path.sep).join("/");
    const id = [file, ...test.titlePath()].filter(Boolean).join("::");
    fs.appendFileSync(report, JSON.stringify({ id, outcome, reason: error ? String(error.message) : "" }) + "\n");
  };
  runner.on("pass", record("passed"));
  runner.on("fail", record("failed"));
  runner.on("pending", record("skipped"));
};
