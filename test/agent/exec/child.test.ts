import { EventEmitter, once } from "node:events";
import { PassThrough, Readable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { supervise } from "../../../src/agent/exec/child.ts";
import { temporaryFolder } from "../../support/folders.ts";

/** Runs a shell script below a parent whose streams have no file descriptors. */
function runScript(script, input = "") {
  const parent = {
    cwd: temporaryFolder(),
    stdin: Readable.from([input]),
    stdout: new PassThrough({ encoding: "utf8" }),
    stderr: new PassThrough({ encoding: "utf8" }),
    signals: new EventEmitter(),
  };
  const supervisor = supervise(parent, false, () => {});
  onTestFinished(supervisor.close);
  return { ...parent, status: supervisor.run(["sh", "-c", script], { PATH: process.env.PATH }) };
}

test("the command gets the directory and the streams of the parent that is handed in", async () => {
  const { status, stdout, stderr, cwd } = runScript("cat; pwd >&2; exit 3", "hello");

  expect([await status, stdout.read(), stderr.read()]).toEqual([3, "hello", `${cwd}\n`]);
});

test("a signal to that parent reaches the command", async () => {
  const { status, stdout, signals } = runScript("echo ready; exec sleep 30");
  await once(stdout, "data");
  signals.emit("SIGTERM", "SIGTERM");

  expect(await status).toBe(143);
});
