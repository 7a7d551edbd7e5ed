import { Fault } from "../../core/fault.ts";
import { count } from "../../core/text/count.ts";
import { parseDuration } from "../../core/text/duration.ts";
import { quoted } from "../../core/text/inert.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { countRecent, insertRun, type NewRun, type StoredRun } from "../../io/postgres/tables/runs.ts";
import type { Actor } from "../identity/actor.ts";
import { hashToken, newRunToken } from "../identity/tokens.ts";
import type { State } from "../state/states.ts";
import { fromDispatcher, LARGEST_TREE, type Origin, originOf, type RunRequest } from "./origin.ts";
import { assertRole, forbidden, mandateIn } from "./scope.ts";

const LONGEST_DAYS = { run: 7, campaign: 30 };
/**
 * The limits for each dispatcher. Children are counted separately, and their limit is more than one tree can hold,
 * so no single run can use up its dispatcher's starts.
 */
const STARTS_A_MINUTE = { "root run": 1_000, "child run": 2 * LARGEST_TREE };

export type Started = StoredRun & { token: string };

function lifetimeOf(kind: keyof typeof LONGEST_DAYS, ttl: string): number {
  const lifetime = parseDuration(ttl) ?? 0;
  if (lifetime > 0 && lifetime <= LONGEST_DAYS[kind] * 86_400_000) return lifetime;
  const hint = `Give a time above zero, up to ${LONGEST_DAYS[kind]}d.`;
  throw new Fault("invalid_input", `A ${kind} cannot last ${ttl}.`, hint);
}

/**
 * Throws `rate_limited` at the limit. It takes no lock, so a few concurrent starts can exceed the limit slightly.
 */
async function assertPace(tx: Queryable, { dispatcher, lineage }: Origin): Promise<void> {
  const kind = lineage.length > 0 ? "child run" : "root run";
  if ((await countRecent(tx, dispatcher, lineage.length > 0)) < STARTS_A_MINUTE[kind]) return;
  const message = `${quoted(dispatcher)} is at the limit of ${count(STARTS_A_MINUTE[kind], kind)} a minute.`;
  throw new Fault("rate_limited", message, "Wait, then try again.");
}

async function save(tx: Queryable, run: Omit<NewRun, "id" | "hash">): Promise<Started> {
  await assertPace(tx, run);
  const { id, token } = newRunToken();
  return {
    ...(await insertRun(tx, { ...run, id, hash: hashToken(token), lineage: [...run.lineage, id] })),
    token,
  };
}

export async function startRun(
  tx: Queryable,
  state: State,
  actor: Actor,
  request: RunRequest,
): Promise<Started> {
  const { role, stage, task, ttl = "8h" } = request;
  const lifetime = lifetimeOf("run", ttl);
  const origin = await originOf(tx, state, actor, request);
  return save(tx, { ...origin, role, stage, task: task ?? origin.task, lifetime });
}

export async function startCampaign(
  tx: Queryable,
  state: State,
  actor: Actor,
  {
    project: name,
    roles,
    task,
    ttl = "7d",
  }: { project: string; roles?: string[]; task?: string; ttl?: string },
): Promise<Started> {
  if (actor.run) throw forbidden("A run cannot start a campaign.", "Use its dispatcher's token.");
  const { project, mandate } = mandateIn(state.policy, name, actor);
  for (const role of roles ?? []) assertRole(project, role, mandate);
  return save(tx, {
    ...fromDispatcher(state, actor, name),
    mandate: { ...mandate, roles: roles ?? mandate.roles },
    role: null,
    stage: null,
    task: task ?? null,
    lifetime: lifetimeOf("campaign", ttl),
  });
}
