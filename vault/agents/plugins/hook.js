// Written by `memvault connect`, which replaces this file. `memvault disconnect` removes it.
import { execFile } from "node:child_process";

const [PROGRAM, ...ARGUMENTS] = ["memvault", "hook"];

/** Send one event to `memvault hook`. Whatever goes wrong, the conversation goes on. */
function hook(name, fields) {
  return new Promise((resolve) => {
    const child = execFile(PROGRAM, ARGUMENTS, { timeout: 3000 }, (_error, output) => {
      try {
        resolve(JSON.parse(output));
      } catch {
        resolve({});
      }
    });
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ hook_event_name: name, ...fields }));
  }).catch(() => ({}));
}
