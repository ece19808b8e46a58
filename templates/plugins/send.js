// Written by `pitfalls install`. It passes events on, and decides nothing.
import { exec } from "node:child_process";

// prettier-ignore
const COMMAND = null;
const SECONDS = null;
const FIRST_SECONDS = null; // a conversation's first event may have to install pitfalls
// prettier-ignore
const CANNOT_START = null;

const conversations = new Set();

// This never throws, since the client would take that for a denial.
function send(conversation, cwd, payload) {
  const first = !conversations.has(conversation);
  conversations.add(conversation);
  const options = { cwd, timeout: (first ? FIRST_SECONDS : SECONDS) * 1000 };
  return new Promise((resolve) => {
    const hook = exec(COMMAND, options, (_error, printed) => resolve(printed));
    hook.stdin.on("error", () => {}).end(JSON.stringify({ first, ...payload }));
  })
    .then(JSON.parse)
    .catch(() => ({ notice: CANNOT_START }));
}
