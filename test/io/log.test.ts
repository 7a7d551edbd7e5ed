import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";

const LINES = 1_000;

test("a process that is killed has written every line that it logged, even to a pipe that was full", async () => {
  // The pipe is opened as Node opens stderr. tsx makes the real stderr block, and then any logger would pass.
  const script = `
    import { Socket } from "node:net";
    import { createLog } from "${new URL("../../src/io/log.ts", import.meta.url)}";
    const log = createLog("info", Object.assign(new Socket({ fd: 3 }), { fd: 3 }));
    log.info("x".repeat(2 ** 21));
    for (let line = 1; line < ${LINES}; line++) log.info("A line.");
    process.kill(process.pid, "SIGKILL");`;

  const child = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], {
    stdio: ["ignore", "ignore", "inherit", "pipe"],
  });

  expect((await text(child.stdio[3])).trimEnd().split("\n").length).toBe(LINES);
});
