import Type from "typebox";
import { Fault } from "../../core/fault.ts";
import type { ManifestRecord } from "../../core/manifest/manifest.ts";
import { DriftReportSchema } from "../../core/plan/drift-format.ts";
import { HoldSchema } from "../../core/policy/format.ts";
import { StatusSchema } from "../../core/status/format.ts";
import { closedObject, orNull } from "../../core/typebox.ts";
import { readHead, setAcceptedRewind, setSuspension } from "../../io/postgres/tables/head.ts";
import { readSyncReport, requestSync } from "../../io/postgres/tables/sync.ts";
import { discoverAll } from "../connectors/discovery-queue.ts";
import { contactableTargets } from "../connectors/schedule.ts";
import { defineOperation } from "../operations/define.ts";
import { Reason } from "../operations/fields.ts";
import { readDrift } from "./drift.ts";
import { HistoryQuerySchema, HistorySchema, readHistory } from "./history.ts";
import { readStatus } from "./status.ts";

const status = defineOperation({
  name: "status",
  summary: "Say what is applied, what is in the way, and what each Connector needs next.",
  who: "admin",
  route: "GET /status",
  input: closedObject({}),
  output: StatusSchema,
  run: ({ control }) => readStatus(control),
});

const drift = defineOperation({
  name: "drift",
  summary: "Report where the database, the upstreams and the secrets differ from what was applied.",
  who: "admin",
  route: "GET /drift",
  input: closedObject({
    discover: Type.Optional(Type.Boolean({ description: "Ask every enabled upstream first." })),
  }),
  output: DriftReportSchema,
  async run({ control }, { discover }) {
    const discoveries = discover ? contactableTargets(await control.states.fresh()) : [];
    return readDrift(control, await discoverAll(control, discoveries));
  },
});

const applied = defineOperation({
  name: "applied",
  summary: "Give the live manifests and holds, which is what a plan is made against.",
  who: "admin",
  route: "GET /applied",
  input: closedObject({}),
  output: closedObject({
    generation: orNull(Type.String()),
    owner: orNull(Type.String({ description: "The repository that owns the database." })),
    objects: Type.Array(Type.Unsafe<ManifestRecord>({ type: "object" })),
    holds: Type.Array(HoldSchema),
  }),
  async run({ control }) {
    const { generation, head, objects, holdList } = await control.states.fresh();
    return {
      generation: generation?.id ?? null,
      owner: head.owner,
      objects: [...objects.values()],
      holds: holdList,
    };
  },
});

const history = defineOperation({
  name: "history",
  summary: "List the generations and the administrative acts, newest first.",
  who: "admin",
  route: "GET /history",
  input: HistoryQuerySchema,
  output: HistorySchema,
  run: ({ control }, query) => readHistory(control.db, query),
});

const sync = defineOperation({
  name: "sync",
  summary: "Ask the controller to read its source now.",
  who: "admin",
  route: "POST /sync",
  input: closedObject({
    acceptRewind: Type.Optional(
      Type.String({ pattern: "^[0-9a-f]{7,64}$", description: "The commit that the branch was rewound to." }),
    ),
  }),
  output: closedObject({ request: Type.Integer({ description: "For sync_progress." }) }),
  async run({ control, audited }, { acceptRewind }) {
    const { suspension } = await readHead(control.db);
    if (suspension) {
      throw new Fault(
        "suspended",
        `${suspension.by} has suspended syncing.`,
        "Run `toolgrant resume` first.",
      );
    }
    if (acceptRewind !== undefined) await audited((tx) => setAcceptedRewind(tx, acceptRewind));
    return { request: await requestSync(control.db) };
  },
});

const syncProgress = defineOperation({
  name: "sync_progress",
  summary: "Say whether a sync that began after a request has ended.",
  who: "admin",
  route: "GET /sync/{request}",
  input: closedObject({ request: Type.Integer() }),
  output: closedObject({ served: Type.Boolean(), controllerAlive: Type.Boolean() }),
  async run({ control }, { request }) {
    const { served, controllerAlive } = await readSyncReport(control.db);
    return { served: served >= request, controllerAlive };
  },
});

const Suspended = closedObject({ suspended: Type.Boolean() });

const suspend = defineOperation({
  name: "suspend",
  summary: "Stop the controller from applying anything. Calls and holds go on working.",
  who: "admin",
  route: "POST /suspend",
  input: closedObject({ reason: Type.Optional(Reason) }),
  output: Suspended,
  async run({ actor, audited }, { reason = null }) {
    await audited((tx) => setSuspension(tx, { by: actor.subject, at: new Date().toISOString(), reason }));
    return { suspended: true };
  },
});

const resume = defineOperation({
  name: "resume",
  summary: "Let the controller apply again, starting now.",
  who: "admin",
  route: "POST /resume",
  input: closedObject({ reason: Type.Optional(Reason) }),
  output: Suspended,
  async run({ control, audited }) {
    await audited((tx) => setSuspension(tx, null));
    await requestSync(control.db);
    return { suspended: false };
  },
});

export const RECONCILE_OPERATIONS = [
  status,
  drift,
  applied,
  history,
  sync,
  syncProgress,
  suspend,
  resume,
] as const;
