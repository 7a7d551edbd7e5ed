import { listAccess } from "../../core/plan/access.ts";
import { generationsBySeq } from "../../io/postgres/tables/generations.ts";
import { readGrantLocations } from "../../io/postgres/tables/objects.ts";
import { readToolsUsedSince } from "../../io/postgres/tables/receipts.ts";
import type { Control } from "../control.ts";

interface UnusedGrant {
  grant: string;
  connector: string;
  tools: string[];
  whole: boolean;
  changedAt: string;
  file: string;
  line: number;
}

/**
 * The granted tools that no call has used since a time. Where several Grants allow a call, its receipt names the
 * first by name, and only that Grant counts as used.
 */
export async function unusedGrants({ db, states }: Control, since: string): Promise<UnusedGrant[]> {
  const { policy, head } = await states.fresh();
  const calls = await readToolsUsedSince(db, since);
  const used = new Set(calls.map(({ grant, connector, tool }) => `${grant} ${connector} ${tool}`));
  const usedGrants = new Set(calls.map(({ grant }) => grant));
  const places = await readGrantLocations(db, head.seq);
  const generations = await generationsBySeq(db, [...new Set([...places.values()].map(({ seq }) => seq))]);
  const times = new Map(generations.map(({ seq, at }) => [seq, at]));

  const unused = new Map<string, UnusedGrant>();
  for (const { grant, connector, tool } of listAccess(policy, {
    holds: [],
    at: Date.now(),
    inactive: true,
  })) {
    const place = places.get(grant);
    if (place === undefined || used.has(`${grant} ${connector} ${tool}`)) continue;
    const about = { changedAt: times.get(place.seq) ?? "", file: place.file ?? "", line: place.line ?? 1 };
    const entry = unused.get(grant) ?? {
      grant,
      connector,
      tools: [],
      whole: !usedGrants.has(grant),
      ...about,
    };
    entry.tools.push(tool);
    unused.set(grant, entry);
  }
  return [...unused.values()].sort((a, b) => (a.grant < b.grant ? -1 : 1));
}
