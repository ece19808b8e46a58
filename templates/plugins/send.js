// Written by `pitfalls install`. It passes events on, and decides nothing.
import { exec, execFile } from "node:child_process";

// prettier-ignore
const COMMAND = null;
// prettier-ignore
const WORDS = null; // the same, where it needs no shell
const SECONDS = null;
const FIRST_SECONDS = null; // a conversation's first event may have to install pitfalls
// prettier-ignore
const CANNOT_START = null;

const conversations = new Set();
const warned = new Set();

// This never throws, since the client would take that for a denial.
function send(conversation, cwd, payload) {
  const first = !conversations.has(conversation);
  conversations.add(conversation);
  const options = { cwd, timeout: (first ? FIRST_SECONDS : SECONDS) * 1000 };
  return new Promise((resolve) => {
    const done = (_error, printed) => resolve(printed);
    const hook = WORDS
      ? execFile(WORDS[0], WORDS.slice(1), options, done)
      : exec(COMMAND, options, done);
    hook.stdin.on("error", () => {}).end(JSON.stringify({ first, ...payload }));
  })
    .then(JSON.parse)
    .catch(() => (warned.has(conversation) ? {} : warn(conversation)));
}

function warn(conversation) {
  warned.add(conversation);
  return { notice: CANNOT_START };
}
