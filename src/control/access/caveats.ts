// What the rows of `access` and `unused` do not show, whoever they are about.
import type { AccessRow } from "../../core/plan/access-format.ts";
import { parseHoldTarget } from "../../core/policy/holds.ts";
import { escapeLine, quoted } from "../../core/text/escape.ts";
import { truncatedList } from "../../core/text/format.ts";
import { readHolds } from "../../io/postgres/tables/holds.ts";
import { readPrunedUntil } from "../../io/postgres/tables/retention.ts";
import { readDispatchers } from "../../io/postgres/tables/runs.ts";
import type { Control } from "../control.ts";
import type { Caveat } from "./format.ts";

export const listNames = (names: Iterable<string>): string =>
  escapeLine(truncatedList([...new Set(names)], 10));

/** Names the tools that these rows give, but that a broker refuses all the same. A null time is now. */
export async function toolCaveats(
  { states }: Control,
  rows: readonly AccessRow[],
  time: string | null,
): Promise<Caveat[]> {
  if (rows.length === 0) return [];
  if (time !== null)
    return [{ about: "server", message: "It is not known which tools were quarantined at the time." }];
  const state = await states.current();
  const grants = new Set(state.policy.grants.map(({ grant }) => grant.metadata.name));
  const refused = rows.filter(({ connector, tool, grant, inactive }) => {
    const live = state.policy.connectors.get(connector)?.tools.get(tool);
    const isConfirmed = live !== undefined && ["confirmed", "compatible"].includes(state.toolStatus(live));
    return inactive === undefined && !(isConfirmed && grants.has(grant));
  });
  if (refused.length === 0) return [];
  const why = `quarantined${state.strict ? ", stopped by the strict profile" : ""} or not yet confirmed with the server`;
  return [
    {
      about: "server",
      message: `Granted, but for now ${why}: ${listNames(refused.map(({ connector, tool }) => `${connector}.${tool}`))}.`,
    },
  ];
}

/** A key can be in any group, so a hold on an Issuer does not end a row that is for groups or for everyone. */
export async function heldIssuerCaveats({ db }: Control, time: string | null): Promise<Caveat[]> {
  const held = (await readHolds(db, time)).filter(({ target }) => parseHoldTarget(target)?.kind === "issuer");
  return [...new Set(held.map(({ target }) => target))].map((target) => ({
    about: "caller",
    message: `The hold on ${quoted(target)} stops everybody who has a token of that Issuer, whatever their groups.`,
  }));
}

/** A subject's rows have the runs that it could start. One that it started earlier goes on even if it no longer could. */
export async function runCaveats(
  { db }: Control,
  filter: Parameters<typeof readDispatchers>[1],
): Promise<Caveat[]> {
  const dispatchers = await readDispatchers(db, filter);
  const message = `A run keeps the groups and the role of its start, so it may call more than is listed here. With runs going: ${listNames(dispatchers)}.`;
  return dispatchers.length === 0 ? [] : [{ about: "run", message }];
}

/** Says so if calls since that time, or else ever, have been pruned. */
export async function pruneCaveats({ db }: Control, since?: string): Promise<Caveat[]> {
  const until = await readPrunedUntil(db);
  if (until === undefined || (since !== undefined && Date.parse(since) >= Date.parse(until))) return [];
  return [{ about: "trail", message: `The trail is pruned, so no call before ${until} is known.` }];
}
