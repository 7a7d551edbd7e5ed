import { setTimeout as delay } from "node:timers/promises";
import { Fault } from "../../core/fault.ts";
import type { Status } from "../../core/status/format.ts";
import type { OperationsClient } from "../client.ts";
import type { Cli } from "../context.ts";
import { invalidFlag, parseDurationFlag } from "../flag-values.ts";
import { statusText } from "./status.ts";

const POLL_INTERVAL = 100;
/** How long to wait while no controller is alive: enough for a standby to take over, or for one to start. */
const NO_CONTROLLER_TIMEOUT = 10_000;
/** How long to wait for discoveries after the sync. Most take less; `status` shows the result of a slow one. */
const DISCOVERY_TIMEOUT = 2_000;

async function waitForSync(client: OperationsClient, request: number, timeout: number): Promise<void> {
  const deadline = performance.now() + timeout;
  let aliveAt = performance.now();
  while (performance.now() < deadline) {
    const { served, controllerAlive } = await client.call("sync_progress", { request });
    if (served) return;
    if (controllerAlive) aliveAt = performance.now();
    if (performance.now() - aliveAt > NO_CONTROLLER_TIMEOUT) {
      throw new Fault(
        "no_controller",
        "No controller is running on this database.",
        "Start one with `toolgrant controller --repo URL`, or use `toolgrant apply`.",
      );
    }
    await delay(POLL_INTERVAL);
  }
  throw new Fault("timeout", "The sync did not end in time.", "See `toolgrant status`, or raise --timeout.");
}

async function statusAfterDiscovery(client: OperationsClient): Promise<Status> {
  const deadline = performance.now() + DISCOVERY_TIMEOUT;
  for (;;) {
    const status = await client.call("status", {});
    if (!status.conditions.some(({ type }) => type === "Reconciling") || performance.now() > deadline)
      return status;
    await delay(POLL_INTERVAL);
  }
}

export async function syncCommand(
  cli: Cli,
  options: { wait?: boolean; timeout: string; acceptRewind?: string },
): Promise<void> {
  const timeout = parseDurationFlag("--timeout", options.timeout);
  const acceptRewind = options.acceptRewind?.toLowerCase();
  if (acceptRewind !== undefined && !/^[0-9a-f]{7,64}$/.test(acceptRewind)) {
    throw invalidFlag("--accept-rewind", acceptRewind, "Give the commit that `toolgrant status` names.");
  }
  const client = await cli.client();
  const { request } = await client.call("sync", { acceptRewind });
  if (!options.wait) {
    const { controllerAlive } = await client.call("sync_progress", { request });
    return cli.print({ request, controllerAlive }, () =>
      controllerAlive
        ? "Asked the controller to sync."
        : "No controller is running; the next to start will sync.",
    );
  }
  await waitForSync(client, request, timeout);
  const status = await statusAfterDiscovery(client);
  cli.print(status, (data) => statusText(data, cli));
  if (status.problem || status.suspended) cli.exitWith(1);
}

export async function suspendCommand(cli: Cli, { reason }: { reason?: string }): Promise<void> {
  const result = await (await cli.client()).call("suspend", { reason });
  cli.print(result, () => "Suspended. No commit is applied until `toolgrant resume`; holds still work.");
}

export async function resumeCommand(cli: Cli, { reason }: { reason?: string }): Promise<void> {
  cli.print(await (await cli.client()).call("resume", { reason }), () => "Resumed.");
}
