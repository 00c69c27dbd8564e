// A Vitest reporter that writes an event for each test, and one for each error that no test caught.
import { writeFileSync } from "node:fs";
import { relative, sep } from "node:path";

const report = process.env.ISDLC_EVENTS;
const fileOf = (path) => (path ? relative(".", path).replaceAll(sep, "/") : "");

function failure(error) {
  const isNewSnapshot = /^Snapshot .* mismatched/.test(error.message) && [undefined, "", "undefined"].includes(error.expected);
  const message = isNewSnapshot ? "The snapshot was not written." : `${error.name ?? "Error"}: ${error.message}`;
  return { outcome: "failed", message, trace: error.stack };
}

function* eventsOf(task, file, groups, errorAbove) {
  const name = task.filepath ? [] : [...groups, task.name];
  const [error] = task.result?.errors ?? [];
  const state = task.result?.state ?? task.mode;
  if (task.tasks) {
    if (error && !task.tasks.length) yield { ...failure(error), outcome: "load-error", file };
    else if (error) yield { ...failure(error), file, name: [...name, "(a hook)"], part: true };
    for (const inner of task.tasks) yield* eventsOf(inner, file, name, error ?? errorAbove);
  } else if (state === "pass") yield { outcome: "passed", file, name };
  else if (state === "fail") yield { ...failure(error ?? {}), file, name };
  // The tests behind a hook that failed are marked as skipped.
  else if (errorAbove) yield { ...failure(errorAbove), file, name };
  else yield { outcome: state === "skip" || state === "todo" ? "skipped" : "collected", file, name };
}

export default class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
  }

  // Vitest 4 calls only this one, and versions before 3 only the next.
  onTestRunEnd() {
    const { state } = this.vitest;
    const files = state.getFiles().sort((one, other) => `${one.projectName}`.localeCompare(`${other.projectName}`));
    const events = files.flatMap((task) => [...eventsOf(task, fileOf(task.filepath), [])]);
    for (const error of state.getUnhandledErrors()) {
      events.push({ ...failure(error), file: fileOf(error.VITEST_TEST_PATH), name: ["(outside any test)"], part: true });
    }
    writeFileSync(report, [...events, { outcome: "end" }].map((event) => `${JSON.stringify(event)}\n`).join(""));
  }

  onFinished() {
    this.onTestRunEnd();
  }
}
