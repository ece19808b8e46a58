// Written by `pitfalls install`. It passes events on, and decides nothing.
import { exec } from "node:child_process";

const COMMAND = null;
const SECONDS = null;
const CANNOT_START = null;

// This never throws, since the client would take that for a denial.
function send(payload) {
  return new Promise((resolve) => {
    const hook = exec(COMMAND, { timeout: SECONDS * 1000 }, (_error, printed) => resolve(printed));
    hook.stdin.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then(JSON.parse)
    .catch(() => ({ notice: CANNOT_START }));
}
