import Type from "typebox";
import { Fault } from "../../core/fault.ts";
import { TOOL_SPELLINGS } from "../../core/policy/tool-names.ts";
import { closedObject, orNull } from "../../core/typebox.ts";
import { readCallCounts } from "../../io/postgres/tables/call-counts.ts";
import { countUnsealed } from "../../io/postgres/tables/chain.ts";
import { readReceipts } from "../../io/postgres/tables/receipts.ts";
import { defineOperation } from "../operations/define.ts";
import { Reason, Time, textLine } from "../operations/fields.ts";
import { NextCursor, paginateRows, ROW_PAGING } from "../operations/paging.ts";
import { requireManagedRun } from "../runs/finish.ts";
import { ChainBreakSchema } from "./breaks.ts";
import { ExportedEventSchema, exportPage, exportRange, exportRecordsPage } from "./export.ts";
import { formatLink, LINK_PATTERN, parseLink } from "./links.ts";
import { OwnCallSchema, ownCalls } from "./own-calls.ts";
import { pruneTrail } from "./prune.ts";
import { OutcomeSchema, ReceiptSchema } from "./receipt-format.ts";
import { requireReceipt, toReceipt, withQualifiedTool } from "./receipts.ts";
import { AuditRecordSchema } from "./record-format.ts";
import { resolveUnresolvedCall, resolveUnresolvedCalls } from "./resolve.ts";
import { sealIfPermitted } from "./seal.ts";
import { verifyChain } from "./verify.ts";

const InvocationId = textLine(63);
const RunId = textLine(63, "A run or a campaign, with the runs below it.");

const link = (description: string): Type.TString => Type.String({ pattern: LINK_PATTERN, description });
const Checkpoint = orNull(link("Where the chain starts, once it has been pruned."));

const CALL_FILTER = {
  subject: Type.Optional(textLine(256, "The calls of its runs and their children count too.")),
  run: Type.Optional(RunId),
  connector: Type.Optional(textLine(63)),
  tool: Type.Optional(textLine(200, TOOL_SPELLINGS)),
  key: Type.Optional(
    Type.String({
      pattern: "^([0-9a-f]{12}|[0-9a-f]{14})$",
      title: "a key's id, of 12 hex digits, or a sign-in's, of 14",
      description: "The id of an API key or a sign-in. The runs that it started count too.",
    }),
  ),
  grant: Type.Optional(textLine(63)),
  since: Type.Optional(Time),
  until: Type.Optional(Time),
};

const callsList = defineOperation({
  name: "calls_list",
  summary: "List receipts, newest first.",
  who: "admin",
  route: "GET /calls",
  input: closedObject({
    outcome: Type.Optional(OutcomeSchema),
    lostReads: Type.Optional(
      Type.Boolean({ description: "With the outcome `unresolved`: also the reads that need no decision." }),
    ),
    ...CALL_FILTER,
    ...ROW_PAGING,
  }),
  output: closedObject({ calls: Type.Array(ReceiptSchema), next: NextCursor }),
  async run({ control }, input) {
    const filter = await withQualifiedTool(control, input);
    const { rows, next } = await paginateRows(filter, (range) =>
      readReceipts(control.db, { ...filter, ...range }),
    );
    return { calls: rows.map(toReceipt), next };
  },
});

const myCalls = defineOperation({
  name: "my_calls",
  summary: "List your own calls and those of your runs, newest first.",
  who: "caller",
  route: "GET /me/calls",
  input: closedObject({
    ...ROW_PAGING,
    limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 1_000, description: "Default 50." })),
  }),
  output: closedObject({ calls: Type.Array(OwnCallSchema), next: NextCursor }),
  run: ({ control, actor }, paging) => ownCalls(control, actor, paging),
});

const callsShow = defineOperation({
  name: "calls_show",
  summary: "Show one receipt.",
  who: "admin",
  route: "GET /calls/{invocationId}",
  input: closedObject({ invocationId: Type.String() }),
  output: ReceiptSchema,
  run: ({ control }, { invocationId }) => requireReceipt(control.db, invocationId),
});

const callsActivity = defineOperation({
  name: "calls_activity",
  summary: "Count the calls of each hour by how they ended, oldest hour first.",
  who: "admin",
  route: "GET /calls/activity",
  input: closedObject({
    hours: Type.Optional(Type.Integer({ minimum: 1, maximum: 2_400, description: "Default 24." })),
  }),
  output: closedObject({
    hours: Type.Array(
      closedObject({
        at: Type.String({ description: "When the hour began." }),
        completed: Type.Integer(),
        denied: Type.Integer(),
        failed: Type.Integer(),
        unresolved: Type.Integer({ description: "As its broker recorded it, even if resolved since." }),
      }),
    ),
  }),
  run: async ({ control }, { hours = 24 }) => ({ hours: await readCallCounts(control.db, hours) }),
});

const callsResolve = defineOperation({
  name: "calls_resolve",
  summary: "Record whether an unresolved call took effect, which unblocks its run.",
  who: "admin",
  route: "POST /calls/{invocationId}/resolve",
  input: closedObject({
    invocationId: InvocationId,
    as: Type.Enum(["happened", "not-happened"]),
    reason: Reason,
  }),
  output: ReceiptSchema,
  run: ({ actor, audited }, { invocationId, ...resolution }) =>
    audited((tx) => resolveUnresolvedCall(tx, actor.subject, invocationId, resolution)),
});

const callsAbandon = defineOperation({
  name: "calls_abandon",
  summary: "Give up on finding out: for one unresolved call, or for all that match a filter.",
  who: "admin",
  route: "POST /calls/abandon",
  input: closedObject({ invocationId: Type.Optional(InvocationId), ...CALL_FILTER, reason: Reason }),
  output: closedObject({ abandoned: Type.Array(Type.String()) }),
  async run({ control, actor, audited }, { invocationId, reason, ...filter }) {
    const resolution = { as: "abandoned", reason } as const;
    const hasFilter = Object.values(filter).some((value) => value !== undefined);
    if (hasFilter === (invocationId !== undefined)) {
      throw new Fault(
        "invalid_input",
        "Name either one call, or a filter such as a run or a Connector.",
        "Nothing was changed.",
      );
    }
    if (invocationId !== undefined) {
      const receipt = await audited((tx) =>
        resolveUnresolvedCall(tx, actor.subject, invocationId, resolution),
      );
      return { abandoned: [receipt.invocationId] };
    }
    if (filter.run !== undefined) await requireManagedRun(control.db, actor, filter.run);
    const matching = await withQualifiedTool(control, filter);
    const abandoned = await audited(
      (tx) => resolveUnresolvedCalls(tx, actor.subject, matching, resolution),
      ({ length }) => ({ calls: length }),
    );
    return { abandoned };
  },
});

const auditVerify = defineOperation({
  name: "audit_verify",
  summary: "Recompute the trail's hash chain, and name the first event that was tampered with.",
  who: "admin",
  route: "POST /audit/verify",
  input: closedObject({ head: Type.Optional(link("An earlier head, which the chain must pass through.")) }),
  output: closedObject({
    valid: Type.Boolean(),
    problem: orNull(ChainBreakSchema),
    head: orNull(link("To be saved out of the database's reach. Nothing if the chain is broken.")),
    checkpoint: Checkpoint,
    verified: Type.Integer(),
    sealedNow: Type.Integer({ description: "Events that nothing had sealed before this check." }),
    unsealed: Type.Integer(),
  }),
  async run({ control: { db } }, { head }) {
    const sealedNow = await sealIfPermitted(db);
    const saved = head === undefined ? undefined : parseLink(head);
    const { problem, reached, checkpoint, events } = await verifyChain(db, { saved });
    return {
      valid: problem === undefined,
      problem: problem ?? null,
      head: problem ? null : formatLink(reached),
      checkpoint: checkpoint.seq > 0 ? formatLink(checkpoint) : null,
      verified: events,
      sealedNow,
      unsealed: await countUnsealed(db),
    };
  },
});

const EXPORT_RANGE = {
  since: Type.Optional(Time),
  before: Type.Optional(Time),
  after: Type.Optional(Type.Integer({ minimum: 0, maximum: 1e15, description: "An event's `seq`." })),
  cursor: Type.Optional(
    Type.String({ pattern: "^[0-9]{1,15}-[0-9]{1,15}$", description: "The `next` of an earlier page." }),
  ),
};

const auditExport = defineOperation({
  name: "audit_export",
  summary: "Read a page of sealed events with their hashes, oldest first.",
  who: "admin",
  route: "GET /audit/events",
  input: closedObject(EXPORT_RANGE),
  output: closedObject({ events: Type.Array(ExportedEventSchema), next: orNull(Type.String()) }),
  async run({ control: { db } }, input) {
    const range = await exportRange(db, input);
    return db.readTransaction((tx) => exportPage(tx, range, input.before));
  },
});

const auditRecords = defineOperation({
  name: "audit_records",
  summary: "Read a page of the records that Sinks receive, oldest first.",
  who: "admin",
  route: "GET /audit/records",
  input: closedObject({
    ...EXPORT_RANGE,
    include: Type.Optional(
      Type.Array(Type.Enum(["arguments", "results"]), { description: "By default, records have neither." }),
    ),
  }),
  output: closedObject({
    records: Type.Array(AuditRecordSchema),
    through: Type.Integer({
      description: "The last event covered. Pass it as `after` for what happens later.",
    }),
    next: NextCursor,
  }),
  async run({ control: { db, settings } }, { include = [], ...input }) {
    const range = await exportRange(db, input);
    const options = { include, publicUrl: settings.publicUrl };
    return db.readTransaction((tx) => exportRecordsPage(tx, range, input.before, options));
  },
});

const auditPrune = defineOperation({
  name: "audit_prune",
  summary: "Verify the oldest settled events, then remove them for good and keep a checkpoint.",
  who: "admin",
  route: "POST /audit/prune",
  input: closedObject({
    before: Time,
    force: Type.Optional(
      Type.Boolean({ description: "Go on if the chain is broken, and record the break." }),
    ),
    reason: Type.Optional(Reason),
  }),
  output: closedObject({
    removed: Type.Integer(),
    checkpoint: Checkpoint,
    heldBy: orNull(Type.String({ description: "The open call at which it had to stop." })),
    heldBySink: orNull(Type.String({ description: "The Sink for which it had to stop." })),
  }),
  run: ({ control, record }, request) => pruneTrail(control.db, request, record),
});

export const AUDIT_OPERATIONS = [
  callsList,
  myCalls,
  callsShow,
  callsActivity,
  callsResolve,
  callsAbandon,
  auditVerify,
  auditExport,
  auditRecords,
  auditPrune,
] as const;
