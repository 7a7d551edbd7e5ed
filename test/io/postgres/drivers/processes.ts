import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { QUICK_WASM } from "../../../support/postgres-server.ts";

const COMMAND = fileURLToPath(new URL("command.ts", import.meta.url));

/** Starts one of the roles of command.ts. `exited` gives its exit code. */
export function startCommand(role, folder) {
  const child = spawn(process.execPath, [QUICK_WASM, "--import=tsx", COMMAND, role, folder], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(child, "exit").then(([code]) => code);
  const kill = async () => {
    child.kill("SIGKILL");
    await exited;
  };
  onTestFinished(kill);
  return { child, exited, kill, ready: once(child.stdout, "data") };
}
