import type { ToolClient } from "../../../agent/rounds/offer.ts";
import { innerClient } from "../../../broker/endpoint/in-process-client.ts";
import { withLocalBroker } from "../../broker/local-broker.ts";
import type { Cli } from "../../context.ts";

/** Reaches the broker as TOOLGRANT_TOKEN's key, or else as the local administrator. */
export async function withToolClient(
  cli: Cli,
  signal: AbortSignal,
  use: (client: ToolClient) => Promise<void>,
): Promise<void> {
  if (cli.settings.url !== undefined)
    return (await import("../../broker/remote-tools.ts")).withRemoteTools(cli.settings, { signal }, use);
  return withLocalBroker(cli, (broker, identity) => use(innerClient(broker, identity, signal)));
}
