import { Fault } from "../../core/fault.ts";
import { quoted } from "../../core/text/escape.ts";

/** Variables that are never passed on, since an agent could use them to start a run of its own. */
const RESERVED_NAME = /^(TOOLGRANT_|ACTIONS_ID_TOKEN_)/i;
const TOKEN_NAME = /(^|_)(TOKEN|JWT|PAT|AUTHTOKEN|ACCESSTOKEN)(_|$)|^PGPASSWORD$/i;
/** A shorter value is not a real secret, and would match harmless variables by accident. */
const MIN_SECRET_LENGTH = 16;

/**
 * The agent's environment. Reserved variables, and any that contain `secret`, are always removed. Others whose
 * names look like tokens are removed unless `keep` lists them; their names are returned as `withheld`.
 */
export function agentEnvironment(
  parent: NodeJS.ProcessEnv,
  keep: string[],
  secret: string | undefined,
): { env: NodeJS.ProcessEnv; withheld: string[] } {
  const isReserved = (name: string): boolean =>
    RESERVED_NAME.test(name) ||
    (secret !== undefined && secret.length >= MIN_SECRET_LENGTH && !!parent[name]?.includes(secret));
  const refused = keep.find(isReserved);
  if (refused !== undefined) {
    throw new Fault(
      "invalid_input",
      `${quoted(refused)} cannot be passed on: the agent could act outside its run with it.`,
      "Take it out of --keep-env.",
    );
  }
  const others = Object.keys(parent).filter((name) => !isReserved(name));
  const withheld = others.filter((name) => TOKEN_NAME.test(name) && !keep.includes(name));
  const kept = others.filter((name) => !withheld.includes(name));
  return { env: Object.fromEntries(kept.map((name) => [name, parent[name]])), withheld };
}
