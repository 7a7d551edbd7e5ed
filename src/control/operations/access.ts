import Type from "typebox";
import { Fault } from "../../core/fault.ts";
import type { JsonObject } from "../../core/json.ts";
import { AccessRowSchema } from "../../core/plan/access-format.ts";
import { explain as explainCall } from "../../core/policy/explain.ts";
import { ExplanationSchema } from "../../core/policy/explain-format.ts";
import { RunSummarySchema, summaryOf } from "../../core/policy/run-summary.ts";
import { closedObject, orNull } from "../../core/shape.ts";
import { grantPlaces } from "../../io/postgres/tables/objects.ts";
import { unusedGrants } from "../access/unused.ts";
import { ASKED_ABOUT, callerAskedAbout } from "./asked-about.ts";
import { defineOperation } from "./define.ts";
import { Time } from "./fields.ts";
import { Next, PAGING, pageOf } from "./page.ts";
import { accessAt, accessDuring, appliedAt } from "./past-access.ts";

export const explain = defineOperation({
  name: "explain",
  summary: "Say why a call would be allowed or refused now, without making it.",
  who: "admin",
  route: "POST /explain",
  input: closedObject({
    connector: Type.String(),
    tool: Type.String(),
    ...ASKED_ABOUT,
    arguments: Type.Optional(Type.Unsafe<JsonObject>({ type: "object" })),
  }),
  output: closedObject({
    ...ExplanationSchema.properties,
    caller: closedObject({
      subject: Type.String(),
      groups: Type.Array(Type.String()),
      run: Type.Optional(RunSummarySchema),
    }),
    commit: orNull(Type.String()),
    grants: Type.Array(
      closedObject({
        ...ExplanationSchema.properties.grants.items.properties,
        file: Type.String(),
        line: Type.Integer(),
      }),
    ),
  }),
  async run({ control }, { connector, tool, arguments: args, ...asked }) {
    const state = await control.states.fresh();
    const at = Date.now();
    const caller = await callerAskedAbout(control, state.policy, asked, at);
    const explanation = explainCall(state, { connector, tool, arguments: args, caller, at });
    const places = await grantPlaces(control.db, state.head.seq);
    const grants = explanation.grants.map((grant) => {
      const place = places.get(grant.name);
      return { ...grant, file: place?.file ?? "", line: place?.line ?? 1 };
    });
    const { subject, groups, run } = caller;
    return {
      ...explanation,
      caller: { subject, groups: [...groups], ...(run && { run: summaryOf(run) }) },
      commit: state.head.appliedRevision,
      grants,
    };
  },
});

function epochOf(time: string): number {
  const epoch = Date.parse(time);
  if (Number.isNaN(epoch))
    throw new Fault("invalid_input", "That time does not exist.", "Give an RFC 3339 time.");
  return epoch;
}

/** It ends now at the latest, since later access is not known yet. */
function periodOf(at?: string, since?: string, until?: string): { since: number; until: number } | undefined {
  if ((since ?? until) === undefined) return undefined;
  const end = Math.min(until === undefined ? Infinity : epochOf(until), Date.now());
  if (at === undefined && since !== undefined && epochOf(since) < end)
    return { since: epochOf(since), until: end };
  throw new Fault(
    "invalid_input",
    "That is not a period in the past.",
    "Give since, and perhaps a later until. For one moment, give only at.",
  );
}

export const access = defineOperation({
  name: "access",
  summary: "List who may call what, now, at a past time or over a period.",
  who: "admin",
  route: "GET /access",
  input: closedObject({
    at: Type.Optional(Time),
    since: Type.Optional(Time),
    until: Type.Optional(Time),
    tool: Type.Optional(Type.String()),
    ...ASKED_ABOUT,
    inactive: Type.Optional(Type.Boolean({ description: "Also what is held, expired or disabled." })),
    ...PAGING,
  }),
  output: closedObject({
    at: Type.String({ description: "For a period, its end." }),
    generation: orNull(Type.String()),
    commit: orNull(Type.String()),
    access: Type.Array(
      closedObject({
        ...AccessRowSchema.properties,
        since: Type.Optional(Type.String({ description: "For a period: when, within it, this row began." })),
        until: Type.Optional(Type.String({ description: "For a period: when, within it, this row ended." })),
      }),
    ),
    next: Next,
  }),
  async run({ control }, { at: instant, since, until, limit, cursor, ...question }) {
    const period = periodOf(instant, since, until);
    const at = period?.until ?? (instant === undefined ? Date.now() : epochOf(instant));
    const time = period ? new Date(at).toISOString() : (instant ?? null);
    const { generation, policy } = await appliedAt(control, time);
    const rows = period
      ? await accessDuring(control, question, period.since, period.until)
      : await accessAt(control, policy, question, time);
    const { page, next } = pageOf(rows, { limit, cursor });
    return {
      at: new Date(at).toISOString(),
      generation: generation?.id ?? null,
      commit: generation?.revision ?? null,
      access: page,
      next,
    };
  },
});

export const unused = defineOperation({
  name: "unused",
  summary: "List the granted tools that no call has used since a time.",
  who: "admin",
  route: "GET /unused",
  input: closedObject({ since: Time }),
  output: closedObject({
    since: Type.String(),
    unused: Type.Array(
      closedObject({
        grant: Type.String(),
        connector: Type.String(),
        tools: Type.Array(Type.String()),
        whole: Type.Boolean({ description: "None of the Grant's tools was used." }),
        changedAt: Type.String({
          description: "When the Grant was last changed, which may be too recent to judge.",
        }),
        file: Type.String(),
        line: Type.Integer(),
      }),
    ),
  }),
  run: async ({ control }, { since }) => ({ since, unused: await unusedGrants(control, since) }),
});
