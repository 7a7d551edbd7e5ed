import { createBroker } from "../../broker/broker.ts";
import type { Broker } from "../../broker/types.ts";
import type { Actor } from "../../control/identity/actor.ts";
import { createAuthenticator } from "../../control/identity/authenticator.ts";
import { resourceUrl } from "../../control/identity/protected-resource.ts";
import { Fault } from "../../core/fault.ts";
import { createLog } from "../../io/log.ts";
import { createMetrics } from "../../io/metrics.ts";
import type { Cli } from "../context.ts";
import { openLocalTracer } from "./local-tracer.ts";

export function throwUnauthorized(): never {
  throw new Fault(
    "unauthorized",
    "TOOLGRANT_TOKEN is not a live key.",
    "Make one with `toolgrant key create`. A JWT whose audience is an endpoint's URL needs TOOLGRANT_PUBLIC_URL.",
  );
}

/** Accepts the tokens that a server would accept at /mcp, or at the endpoint of `connector`. */
async function identify(
  broker: Broker,
  token: string,
  publicUrl: string | undefined,
  connector: string | undefined,
): Promise<Actor | undefined> {
  const atConnector =
    connector === undefined
      ? undefined
      : await broker.identify(token, resourceUrl(publicUrl, `/mcp/${connector}`));
  return atConnector ?? broker.identify(token, resourceUrl(publicUrl, "/mcp"));
}

/**
 * Runs a broker in this process, as TOOLGRANT_TOKEN's caller or else as the local administrator. It returns
 * only once the outcomes of the calls have been recorded. Give `connector` if `use` calls no other.
 */
export async function withLocalBroker<Result>(
  cli: Cli,
  use: (broker: Broker, identity: Actor) => Promise<Result>,
  connector?: string,
): Promise<Result> {
  const { control, actor } = (await cli.client()).local;
  const log = createLog("error", cli.host.stderr);
  const authenticator = createAuthenticator(control, log);
  const tracer = await openLocalTracer(cli);
  const broker = await createBroker({ control, authenticator, log, metrics: createMetrics(), tracer });
  try {
    const { token, publicUrl } = cli.settings;
    const identity = token === undefined ? actor : await identify(broker, token, publicUrl, connector);
    const refusal = identity === undefined ? authenticator.refusalOf(token ?? "") : undefined;
    if (refusal !== undefined) throw refusal;
    if (identity === undefined || (token !== undefined && !(await broker.confirm(identity))))
      throwUnauthorized();
    return await use(broker, identity);
  } finally {
    await broker.drain();
    await tracer?.close();
  }
}
