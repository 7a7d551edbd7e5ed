import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { spawnToolgrant } from "../../support/cli.ts";

const RESTART_PAUSE = 200;

/** Keeps one server running, as systemd would. `url` is set while it listens. */
export function supervise(args, env, { history, now, searchForSecrets }) {
  let child;
  let stopped = false;
  const abandon = () => child.kill("SIGKILL");

  async function live() {
    child = spawnToolgrant([...args, "--listen", "127.0.0.1:0"], { env });
    let said = "";
    child.stdout.resume();
    createInterface(child.stderr).on("line", (line) => {
      searchForSecrets(`the log of a ${args[0]}`, line);
      const { msg, url, error } = line.startsWith("{") ? JSON.parse(line) : {};
      if (msg === undefined) said += `${line}\n`;
      if (error) history.errors.push({ broker: server.url, at: now(), message: error.message });
      if (msg === "Listening." && !child.killed) server.url = url;
      if (msg?.startsWith("This controller ")) server.leads = msg.endsWith("leads.");
    });
    const [code] = await once(child, "close");
    // With no database a server does not start, and says so. Once it listens, only a signal may end it.
    const isExcused = child.killed || (server.url === undefined && /Cannot use .+: /.test(said));
    if (!isExcused) history.surprises.push(`A ${args[0]} exited by itself with ${code}: ${said}`);
    Object.assign(server, { url: undefined, leads: false });
  }

  async function keepAlive() {
    process.once("exit", abandon);
    while (!stopped) {
      await live();
      await pause(RESTART_PAUSE);
    }
    process.off("exit", abandon);
  }

  const server = {
    url: undefined,
    leads: false,
    kill() {
      history.outages.push({ broker: server.url, from: now(), until: now() });
      Object.assign(server, { url: undefined, leads: false });
      return child.kill("SIGKILL");
    },
    stop() {
      stopped = true;
      abandon();
      return supervising;
    },
  };
  const supervising = keepAlive();
  return server;
}
