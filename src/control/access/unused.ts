import { listAccess } from "../../core/plan/access.ts";
import { filterReaching } from "../../core/policy/audience.ts";
import type { Policy } from "../../core/policy/snapshot.ts";
import type { ToolName } from "../../core/policy/tool-names.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { generationsBySeq } from "../../io/postgres/tables/generations.ts";
import { readGrantLocations } from "../../io/postgres/tables/objects.ts";
import { readToolsOfRunsSince, readToolsUsedSince } from "../../io/postgres/tables/usage.ts";
import type { Control } from "../control.ts";
import { runActors } from "../identity/run-actor.ts";
import { createFrozenPolicyCache } from "../runs/frozen-policy.ts";
import type { LiveState } from "../state/live.ts";

type GrantUse = ToolName & { grant: string };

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
 * The Grants that calls of runs depend on, although their receipts name another: those that allow the tool to a run above
 * the caller, and those of a live run's frozen manifests. Arguments are not looked at, so every such Grant counts.
 */
async function grantsBehindRuns(db: Queryable, state: LiveState, since: string): Promise<GrantUse[]> {
  const uses = await readToolsOfRunsSince(db, since, state.head.seq);
  const actors = await runActors(
    db,
    uses.map(({ run }) => run),
  );
  const frozenPolicy = createFrozenPolicyCache(db);
  const found: GrantUse[] = [];
  for (const { run, connector, tool, isParent, isBehind } of uses) {
    const actor = actors.get(run);
    if (actor?.run === undefined) continue;
    const reaching = ({ connectors }: Policy): string[] =>
      filterReaching(connectors.get(connector)?.tools.get(tool)?.permits ?? [], actor).map(
        ({ grant }) => grant.metadata.name,
      );
    const frozen = isBehind ? reaching(await frozenPolicy(state, actor.run)) : [];
    const grants = isParent ? [...reaching(state.policy), ...frozen] : frozen;
    for (const grant of grants) found.push({ grant, connector, tool });
  }
  return found;
}

/**
 * The granted tools that no call has used since a time. Where several Grants allow a call to the same caller, only the one
 * that its receipt names counts as used.
 */
export async function unusedGrants({ db, states }: Control, since: string): Promise<UnusedGrant[]> {
  const state = await states.fresh();
  const { policy, head } = state;
  const calls = [...(await readToolsUsedSince(db, since)), ...(await grantsBehindRuns(db, state, since))];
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
