import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { spawnToolgrant } from "./cli.ts";

const READINESS_POLL = 10;

/** Starts `serve`, `controller` or `broker` on a free port, and waits until it is ready. By default it is spawned. */
export async function startDaemon(args, { launch = spawnToolgrant, ...options } = {}) {
  const listen = args.includes("--listen") ? [] : ["--listen", "127.0.0.1:0"];
  const child = launch([...args, ...listen, "--json"], options);
  const lines = createInterface(child.stderr);
  let running = true;
  const exited = Promise.all([once(child, "exit"), once(lines, "close")])
    .then(([[code]]) => code)
    .finally(() => {
      running = false;
    });
  const daemon = {
    child,
    exited,
    url: "",
    /** Everything written to stderr so far. */
    output: "",
    logs: () => daemon.output.split("\n").flatMap((line) => (line.startsWith("{") ? [JSON.parse(line)] : [])),
    metrics: async () => (await fetch(`${daemon.url}/metrics`)).text(),
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return exited;
    },
  };
  lines.on("line", (line) => {
    daemon.output += `${line}\n`;
  });

  let printed = "";
  child.stdout.on("data", (chunk) => {
    printed += chunk;
  });
  while (running) {
    daemon.url ||= /"url": "(.+)"/.exec(printed)?.[1] ?? "";
    const answer = daemon.url && (await fetch(`${daemon.url}/readyz`).catch(() => undefined));
    if (answer?.ok) return daemon;
    await pause(READINESS_POLL);
  }
  throw new Error(`toolgrant ${args[0]} exited with ${await exited}:\n${daemon.output}`);
}
