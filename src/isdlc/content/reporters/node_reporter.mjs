// A node:test reporter that writes one JSON line for each test. Its own JUnit one does not name files.
import { relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

export default async function* report(events) {
  const groups = [];
  const errors = new Map();
  for await (const { type, data } of events) {
    const path = data.file?.startsWith("file:") ? fileURLToPath(data.file) : data.file;
    const file = relative(".", path ?? ".").replaceAll(sep, "/");
    if (type === "test:stderr" && /^\w*Error\b/.test(data.message)) errors.set(file, data.message);
    if (type === "test:start") groups.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    const error = data.details?.error;
    const failed = type === "test:fail";
    if (data.details?.type === "suite" && (!failed || error?.failureType === "subtestsFailed")) continue;
    const line = { id: [file, ...groups.slice(0, data.nesting), data.name].join("::"), reason: error?.message ?? "" };
    line.outcome = data.skip || data.todo ? "skipped" : failed ? "failed" : "passed";
    if (data.nesting === 0 && resolve(data.name) === resolve(file)) {
      if (!failed) continue; // a file with no tests
      Object.assign(line, { id: file, outcome: "unloaded", reason: errors.get(file) ?? line.reason });
    }
    yield `${JSON.stringify(line)}\n`;
  }
}
