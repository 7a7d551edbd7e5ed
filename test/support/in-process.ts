// The command line inside the test's own process, which is many times quicker than starting one.
import { EventEmitter } from "node:events";
import { PassThrough } from "node:stream";
import { runProgram } from "../../src/cli/program.ts";
import { resultOf } from "./cli.ts";

/** Milliseconds between the passes of the loops that tests wait for. */
const INTERVALS = { changes: 50, credentials: 250, discovery: 100, heal: 500, lease: 250, seal: 200 };

async function loadController() {
  const { startController } = await import("../../controllers/controller.ts");
  return (deps, options) => startController(deps, options, INTERVALS);
}

/** Starts a command, and returns as much of a ChildProcess as tests use. */
export function startInProcess(args, { env = {}, cwd = process.cwd() } = {}) {
  // Node, git and libraries read the real environment, so a test that set one of their variables would prove nothing.
  const foreign = Object.keys(env).filter((name) => !/^(TOOLGRANT|OTEL)_/.test(name));
  if (foreign.length > 0) throw new Error(`Only a spawned process can be given ${foreign.join(", ")}.`);

  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const signals = new EventEmitter();
  const child = Object.assign(new EventEmitter(), {
    stdin,
    stdout,
    stderr,
    kill(signal = "SIGTERM") {
      if (signal !== "SIGTERM" && signal !== "SIGINT")
        throw new Error(`Only a spawned process can get ${signal}.`);
      signals.emit(signal, signal);
    },
  });
  runProgram(args, {
    host: { env, cwd, stdin, stdout, stderr, signals, ownsProcess: false },
    loadController,
  }).then(
    (code) => {
      // As in a process that has exited, whatever is written later is lost.
      for (const stream of [stdout, stderr]) stream.on("error", () => {}).end();
      child.emit("exit", code);
    },
    (error) => child.emit("error", error),
  );
  return child;
}

/** Runs a command to its end. `json` is its stdout, parsed. */
export function toolgrant(args, { input = "", ...options } = {}) {
  return resultOf(startInProcess(args, options), input);
}
