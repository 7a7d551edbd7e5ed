// The built command, as a process. The demo, the benchmark and the fault run use this too, so it imports no source.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const BIN = fileURLToPath(new URL("../../dist/src/main.js", import.meta.url));

export function spawnToolgrant(args, { env = {}, node = process.execPath, bin = BIN, ...options } = {}) {
  const { PATH, HOME } = process.env;
  return spawn(node, [bin, ...args], { ...options, env: { PATH, HOME, ...env } });
}

/** Gives a command its input and waits for its end. `json` is its stdout, parsed. */
export async function resultOf(child, input = "") {
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "exit"),
  ]);
  return Object.defineProperty({ code, stdout, stderr }, "json", { get: () => JSON.parse(stdout) });
}

/** Runs the built command to its end. */
export function runBuilt(args, { input = "", ...options } = {}) {
  return resultOf(spawnToolgrant(args, options), input);
}
