import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { reservePort } from "../../support/ports.ts";
import { createWorld } from "../../support/world.ts";
import { createHome } from "./programs.ts";

export const script = (name) => fileURLToPath(new URL(name, import.meta.url));

/**
 * The FastMCP server, with these tools reviewed, and granted to payments unless `granted` names fewer. `python` starts
 * the server, and `env` is toolgrant's.
 */
export async function governedLedger(reviewed, granted = reviewed, { python = "python", env = {} } = {}) {
  const { port, release } = await reservePort();
  onTestFinished(release);
  const url = `http://127.0.0.1:${port}/mcp`;
  const home = createHome({ env: { FASTMCP_CHECK_FOR_UPDATES: "off" } });
  const server = await home.serve(`${python} "${script("fastmcp_server.py")}" ${port}`, {
    port,
    env: { PYTHONHASHSEED: "1" },
  });
  const world = await createWorld({ spawn: true, env });
  await world.json("connect", "ledger", "--url", url, "--enable");
  await world.json("review", "ledger", "--read", reviewed);
  await world.json("grant", "ledger", "--review", "ledger", "--tools", granted, "--groups", "payments");
  await world.json("apply", "--yes");
  const broker = await world.start("broker");
  return { url, home, server, world, broker, agent: await world.agent(broker) };
}
