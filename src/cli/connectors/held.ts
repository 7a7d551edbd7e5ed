import { assertDraftNotHeld } from "../../control/connectors/held.ts";
import { isFault } from "../../core/fault.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import { databaseExists } from "../../io/postgres/open.ts";
import type { Cli } from "../context.ts";

/** Whether there is a server or a database to ask what is applied. Asking must not create an embedded one. */
export function hasLiveState({ settings }: Cli): boolean {
  return settings.url !== undefined || databaseExists(settings);
}

/**
 * Throws if a hold forbids contacting the Connector's server. Only an administrator can read the holds, so anybody
 * else, who has only their own secrets, is warned and goes on.
 */
export async function assertNotHeld(cli: Cli, connector: Connector): Promise<void> {
  if (!hasLiveState(cli)) return;
  const client = await cli.client({ share: cli.interactive });
  try {
    assertDraftNotHeld(await client.call("applied", {}), connector);
  } catch (error) {
    if (!isFault(error, "forbidden") && !isFault(error, "unauthorized")) throw error;
    cli.note(`warning: Could not check whether ${connector.metadata.name} is held. ${error.message}`);
  }
}
