import { statusConditions } from "../../core/status/conditions.ts";
import type { Status } from "../../core/status/format.ts";
import { formatCount } from "../../core/text/format.ts";
import { readForgeStatus } from "../../io/postgres/tables/forge.ts";
import { readKeys } from "../../io/postgres/tables/keys.ts";
import { countUnresolved } from "../../io/postgres/tables/receipts.ts";
import { readSyncReport } from "../../io/postgres/tables/sync.ts";
import { connectorStatuses } from "../connectors/status.ts";
import type { Control } from "../control.ts";
import { sinkStatuses } from "../sinks/applied.ts";
import { type LiveState, listConnections } from "../state/live.ts";
import { strictWarnings } from "../state/strict.ts";
import { expiresSoon, expiringGrants } from "./expiry.ts";

const MAX_WARNINGS_PER_KIND = 10;

function capWarnings(warnings: string[], noun: string): string[] {
  const more = warnings.length - MAX_WARNINGS_PER_KIND;
  return more > 0
    ? [...warnings.slice(0, MAX_WARNINGS_PER_KIND), `${formatCount(more, `more ${noun}`)} will expire soon.`]
    : warnings;
}

async function statusWarnings({ db, settings }: Control, state: LiveState): Promise<string[]> {
  const keys = (await readKeys(db))
    .filter((key) => key.state === "active" && expiresSoon(Date.parse(key.expiresAt)))
    .map(({ id, subject, expiresAt }) => `The key ${id} of ${subject} expires at ${expiresAt}.`);
  const grants = expiringGrants(state).map(({ name, expires }) => `The Grant ${name} expires: ${expires}.`);
  const unresolved = await countUnresolved(db);
  return [
    ...(settings.strict ? strictWarnings(state.objects, listConnections(state)) : []),
    ...capWarnings(keys, "key"),
    ...capWarnings(grants, "Grant"),
    ...(unresolved > 0
      ? [
          `${formatCount(unresolved, "call")} may or may not have taken effect: \`toolgrant calls list --outcome unresolved\`.`,
        ]
      : []),
  ];
}

/** The one place where status is put together. */
export async function readStatus(control: Control): Promise<Status> {
  // The report is read before the state. If it says that a sync is done, the state then includes that sync's
  // result.
  const report = await readSyncReport(control.db);
  const state = await control.states.fresh();
  const { head } = state;
  const { controllerAlive } = report;
  const followed = controllerAlive || head.owner !== null;
  const facts = {
    controllerAlive,
    generation: state.generation?.id ?? null,
    problem: (followed ? report.problem : null) ?? head.refusal,
    unapplied: followed ? report.unapplied : [],
    suspended: head.suspension,
    connectors: await connectorStatuses(control, state),
  };
  const forge = followed ? await readForgeStatus(control.db) : { pullRequests: [], problems: [] };
  const syncPending = report.requested > report.served || report.fetchedAt === null;
  return {
    conditions: statusConditions({ ...facts, owned: head.owner !== null, syncPending }),
    source: followed ? report.source : null,
    fetchedAt: followed ? report.fetchedAt : null,
    attemptedRevision: (followed ? report.problemRevision : null) ?? head.attemptedRevision,
    appliedRevision: head.appliedRevision,
    ...facts,
    sinks: await sinkStatuses(control.db, state),
    forge,
    holds: state.holdList,
    warnings: [
      ...facts.unapplied.map(({ message }) => message),
      ...(followed ? [...report.notices, ...report.proposals] : []),
      ...forge.problems.map(({ message, hint }) => `${message} ${hint}`),
      ...(await statusWarnings(control, state)),
    ],
  };
}
