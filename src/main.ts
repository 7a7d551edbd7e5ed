#!/usr/bin/env node
import { runProgram } from "./cli/program.ts";

const { env, stdout, stderr } = process;

// A reader such as `head` may leave early; the command still has to finish its work.
for (const stream of [stdout, stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

process.exitCode = await runProgram(process.argv.slice(2), {
  host: {
    env,
    // `process.cwd()` would throw in a directory that has been deleted, even for a command that does not need it.
    cwd: ".",
    stdin: process.stdin,
    stdout,
    stderr,
    signals: process,
    ownsProcess: true,
  },
  loadController: async () => (await import("../controllers/controller.ts")).startController,
});
