import { createBroker } from "../../broker/broker.ts";
import type { Broker } from "../../broker/types.ts";
import type { Actor } from "../../control/identity/actor.ts";
import { createAuthenticator } from "../../control/identity/authenticator.ts";
import { Fault } from "../../core/fault.ts";
import { createLog } from "../../io/log.ts";
import { createMetrics } from "../../io/metrics.ts";
import type { Cli } from "../context.ts";

export function throwUnauthorized(): never {
  throw new Fault(
    "unauthorized",
    "TOOLGRANT_TOKEN is not a live key.",
    "Make one with `toolgrant key create`.",
  );
}

/**
 * Runs a broker in this process, as TOOLGRANT_TOKEN's caller or else as the local administrator. It returns
 * only once the outcomes of the calls have been recorded.
 */
export async function withLocalBroker<Result>(
  cli: Cli,
  use: (broker: Broker, identity: Actor) => Promise<Result>,
): Promise<Result> {
  const { control, actor } = (await cli.client()).local;
  const log = createLog("error", cli.host.stderr);
  const authenticator = createAuthenticator(control, log);
  const broker = await createBroker({ control, authenticator, log, metrics: createMetrics() });
  try {
    const { token } = cli.settings;
    const identity = token === undefined ? actor : await broker.identify(token);
    if (identity === undefined || (token !== undefined && !(await broker.confirm(identity))))
      throwUnauthorized();
    return await use(broker, identity);
  } finally {
    await broker.drain();
  }
}
