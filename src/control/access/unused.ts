import { listAccess } from "../../core/plan/access.ts";
import type { AccessRow } from "../../core/plan/access-format.ts";
import { filterReaching } from "../../core/policy/audience.ts";
import type { Policy } from "../../core/policy/snapshot.ts";
import type { ToolName } from "../../core/policy/tool-names.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { generationsBySeq } from "../../io/postgres/tables/generations.ts";
import { readGrantLocations } from "../../io/postgres/tables/objects.ts";
import {
  type CallerToolUse,
  readToolsOfRunsSince,
  readToolsUsedSince,
} from "../../io/postgres/tables/usage.ts";
import type { Control } from "../control.ts";
import { runActors } from "../identity/run-actor.ts";
import { createFrozenPolicyCache } from "../runs/frozen-policy.ts";
import type { LiveState } from "../state/live.ts";
import { readSubjectRecords } from "./subjects.ts";

type GrantUse = ToolName & { grant: string };

interface UnusedGrant {
  grant: string;
  connector: string;
  tools: string[];
  whole: boolean;
  changedAt: string;
  file: string;
  line: number;
  digest: string;
  /** The tools that may be needed although no receipt names this Grant. */
  doubts: { tool: string; message: string }[];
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

/** A Grant has one Connector at a time. That is left out, so that renaming it does not make its tools look unused. */
function grantToolKey({ grant, tool }: Pick<GrantUse, "grant" | "tool">): string {
  return `${grant} ${tool}`;
}

/**
 * For each Grant and tool that reaches somebody who called the tool, the Grant that the receipt names. A subject counts
 * with every group that it is known to have had, and arguments are not looked at.
 */
async function grantsTakingCalls(
  control: Control,
  { connectors }: Policy,
  calls: readonly CallerToolUse[],
): Promise<Map<string, string>> {
  const runs = await runActors(control.db, [...new Set(calls.flatMap(({ run }) => run ?? []))]);
  const groups = new Map<string, string[]>();
  for (const [subject, { keys, seen, signIns }] of await readSubjectRecords(control))
    groups.set(subject, [...new Set([...keys, ...seen, ...signIns].flatMap((one) => one.groups))]);
  const takers = new Map<string, string>();
  for (const { grant, connector, tool, subject, run } of calls) {
    const caller = runs.get(run ?? "") ?? { subject, groups: groups.get(subject) ?? [] };
    for (const permit of filterReaching(connectors.get(connector)?.tools.get(tool)?.permits ?? [], caller))
      takers.set(grantToolKey({ grant: permit.grant.metadata.name, tool }), grant);
  }
  return takers;
}

/** Says why nobody could call the tool by this Grant even if they wanted to. An expired Grant is meant to be so. */
function obstacleTo(state: LiveState, { connector, tool, inactive }: AccessRow): string | undefined {
  if (inactive === "held") return "A hold stops its calls.";
  if (inactive === "disabled") return "Its Connector is disabled.";
  const live = state.policy.connectors.get(connector)?.tools.get(tool);
  const isCallable = live !== undefined && ["confirmed", "compatible"].includes(state.toolStatus(live));
  return isCallable ? undefined : "It is quarantined, or not yet confirmed with the server.";
}

/**
 * The granted tools that no call has used since a time. Where several Grants allow a call to the same caller, only the one
 * that its receipt names counts as used.
 */
export async function unusedGrants(control: Control, since: string): Promise<UnusedGrant[]> {
  const { db, states } = control;
  const state = await states.fresh();
  const { policy, head } = state;
  const receipts = await readToolsUsedSince(db, since);
  const calls = [...receipts, ...(await grantsBehindRuns(db, state, since))];
  const used = new Set(calls.map(grantToolKey));
  const takers = await grantsTakingCalls(control, policy, receipts);
  const usedGrants = new Set(calls.map(({ grant }) => grant));
  const places = await readGrantLocations(db, head.seq);
  const generations = await generationsBySeq(db, [...new Set([...places.values()].map(({ seq }) => seq))]);
  const times = new Map(generations.map(({ seq, at }) => [seq, at]));

  const unused = new Map<string, UnusedGrant>();
  for (const row of listAccess(policy, { holds: state.holds, at: Date.now(), inactive: true })) {
    const { grant, connector, tool } = row;
    const place = places.get(grant);
    if (place === undefined || used.has(grantToolKey(row))) continue;
    const entry = unused.get(grant) ?? {
      grant,
      connector,
      tools: [],
      whole: !usedGrants.has(grant),
      changedAt: times.get(place.seq) ?? "",
      file: place.file ?? "",
      line: place.line ?? 1,
      digest: state.objects.get(`Grant/${grant}`)?.digest ?? "",
      doubts: [],
    };
    entry.tools.push(tool);
    const taker = takers.get(grantToolKey(row));
    const message = taker
      ? `Somebody whom it reaches has called it under the Grant ${taker}.`
      : obstacleTo(state, row);
    if (message !== undefined) entry.doubts.push({ tool, message });
    unused.set(grant, entry);
  }
  return [...unused.values()].sort((a, b) => (a.grant < b.grant ? -1 : 1));
}
