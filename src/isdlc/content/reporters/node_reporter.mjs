// A node:test reporter that writes an event for each test.
import { appendFileSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const report = process.env.ISDLC_EVENTS;
const write = (event) => appendFileSync(report, `${JSON.stringify(event)}\n`);

export default async function* reporter(events) {
  const groups = [];
  const errors = new Map();
  for await (const { type, data } of events) {
    const path = data.file?.startsWith("file:") ? fileURLToPath(data.file) : data.file;
    const file = relative(".", path ?? ".").replaceAll(sep, "/");
    if (type === "test:stderr" && /^\w*Error\b/.test(data.message)) errors.set(file, data.message);
    if (type === "test:start") groups.splice(data.nesting, Infinity, data.name);
    // The plan of the whole run is its last event that matters, and a forced exit may cut off what follows.
    if (type === "test:plan" && data.nesting === 0 && !data.file) write({ outcome: "end" });
    if (type !== "test:pass" && type !== "test:fail") continue;
    const error = data.details?.error;
    const failed = type === "test:fail";
    const isSuite = data.details?.type === "suite";
    if (isSuite && (!failed || error?.failureType === "subtestsFailed")) continue;
    if (data.nesting === 0 && resolve(data.name) === resolve(file)) {
      if (failed) write({ outcome: "load-error", file, message: errors.get(file) ?? error?.message });
      continue;
    }
    const cause = error?.cause?.stack ? error.cause : error;
    write({
      file,
      name: [...groups.slice(0, data.nesting), data.name],
      outcome: data.skip || data.todo ? "skipped" : failed ? "failed" : "passed",
      message: cause && `${cause.name ?? "Error"}: ${cause.message}`,
      trace: cause?.stack,
      part: isSuite,
    });
  }
  yield "";
}
