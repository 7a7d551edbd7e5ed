import { digestOf } from "../core/digest.ts";
import type { Connector } from "../core/manifest/manifest.ts";
import { databaseExists } from "../io/postgres/open.ts";
import type { Cli } from "./context.ts";

/** Does applied state already send this Connector's secret to this Connector's host? */
export async function isPaired(cli: Cli, { spec }: Connector): Promise<boolean> {
  if (spec.auth.type === "none") return true;
  if (!databaseExists(cli.settings)) return false;
  const wanted = digestOf({ secret: spec.auth.secret, origin: new URL(spec.url).origin });
  const { pairings } = await (await cli.client()).call("pairings", {});
  return pairings.some((pairing) => digestOf(pairing) === wanted);
}
