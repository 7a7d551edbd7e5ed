import Type from "typebox";
import { AccessRowSchema } from "../../core/plan/access-format.ts";
import { HoldSchema } from "../../core/policy/format.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import { closedObject } from "../../core/typebox.ts";
import {
  eraseCredentials,
  lockConnections,
  readEncryptedValues,
} from "../../io/postgres/tables/credentials.ts";
import { insertHolds, readHolds } from "../../io/postgres/tables/holds.ts";
import { defineOperation } from "../operations/define.ts";
import { Reason, textLine } from "../operations/fields.ts";
import { NextCursor, PAGING, paginate } from "../operations/paging.ts";
import { type LiveState, requireAppliedConnector } from "../state/live.ts";
import { restoreTarget } from "./restore.ts";
import { assertHoldable, holdWarnings, remainingAccess, resolveHoldTarget } from "./targets.ts";

const HoldTargetField = textLine(
  400,
  "grant/NAME, connector/NAME, tool/CONNECTOR/NAME, subject/NAME, issuer/NAME, run/ID or credential/CONNECTOR@REV",
);

const holdsList = defineOperation({
  name: "holds_list",
  summary: "List the holds in force.",
  who: "admin",
  route: "GET /holds",
  input: closedObject(PAGING),
  output: closedObject({ holds: Type.Array(HoldSchema), next: NextCursor }),
  async run({ control }, paging) {
    const { page, next } = paginate(await readHolds(control.db), paging);
    return { holds: page, next };
  },
});

const revoke = defineOperation({
  name: "revoke",
  summary: "Stop access now, until it is restored.",
  who: "admin",
  route: "POST /holds",
  input: closedObject({ target: HoldTargetField, reason: Reason }),
  output: closedObject({
    holds: Type.Array(HoldSchema),
    remaining: Type.Array(AccessRowSchema, {
      description: "What other Grants still give of a held Grant's tools.",
    }),
    warnings: Type.Array(Type.String()),
  }),
  async run({ control, actor, audited }, input) {
    const before = await control.states.fresh();
    const target = resolveHoldTarget(before, input.target);
    await assertHoldable(control.db, before, target);
    await audited(
      (tx) => insertHolds(tx, [target], input.reason, actor.subject),
      (repeats) => ({ target, ...repeats }),
    );

    const state = await control.states.fresh();
    return {
      holds: state.holdList.filter((hold) => hold.target === target),
      remaining: remainingAccess(state, target),
      warnings: await holdWarnings(control.db, state, actor, target),
    };
  },
});

/**
 * Reads the manifests and not the compiled policy. A Grant that gives nothing in this process now may do so later,
 * or on a broker without TOOLGRANT_STRICT.
 */
function connectorGrantNames({ objects }: LiveState, connector: string): string[] {
  const manifests = [...objects.values()].map(({ manifest }) => manifest);
  const review = manifests.find(({ kind, spec }) => kind === "Review" && spec.connector === connector);
  return manifests
    .filter(({ kind, spec }) => kind === "Grant" && spec.review === review?.metadata.name)
    .map(({ metadata }) => metadata.name);
}

const disable = defineOperation({
  name: "disable",
  summary: "Hold a Connector; optionally erase its stored credentials and hold its Grants.",
  who: "admin",
  route: "POST /connectors/{connector}/disable",
  input: closedObject({
    connector: textLine(63),
    reason: Reason,
    clearSecret: Type.Optional(Type.Boolean()),
  }),
  output: closedObject({ holds: Type.Array(HoldSchema), erasedRevisions: Type.Integer() }),
  async run({ control, actor, audited }, { connector: name, reason, clearSecret }) {
    const state = await control.states.fresh();
    // Stored credentials outlive their Connector, and a login can come before it. Both must be erasable, so the
    // Connector need not be applied then.
    const hasStoredSecrets =
      clearSecret && (await readEncryptedValues(control.db)).some(({ connector }) => connector === name);
    if (!hasStoredSecrets) requireAppliedConnector(state, name);
    const grants = clearSecret ? connectorGrantNames(state, name) : [];
    const targets = new Set([holdTarget.connector(name), ...grants.map((grant) => holdTarget.grant(grant))]);

    const { erasedRevisions } = await audited(
      async (tx) => {
        if (clearSecret) await lockConnections(tx);
        const repeats = await insertHolds(tx, [...targets], reason, actor.subject);
        return { erasedRevisions: clearSecret ? await eraseCredentials(tx, name) : 0, ...repeats };
      },
      (done) => ({ held: [...targets], ...done }),
    );
    return {
      holds: (await readHolds(control.db)).filter(({ target }) => targets.has(target)),
      erasedRevisions,
    };
  },
});

const restore = defineOperation({
  name: "restore",
  summary: "End a hold. Access comes back when the last hold on its target has ended.",
  who: "admin",
  route: "POST /holds/restore",
  input: closedObject({
    target: HoldTargetField,
    reason: Reason,
    hold: Type.Optional(textLine(63, "The hold's id. Default: the target's only hold, or else your own.")),
    all: Type.Optional(
      Type.Boolean({ description: "Unless `hold` names one, end every hold on the target." }),
    ),
  }),
  output: closedObject({
    restored: HoldSchema,
    ended: Type.Array(HoldSchema, { description: "`restored`, and with `all` the others." }),
    holds: Type.Array(HoldSchema, { description: "Those that remain." }),
  }),
  async run({ control, actor, audited }, input) {
    const state = await control.states.current();
    // A hold outlives its tool, whose name may by now mean another.
    const target = state.holds.has(input.target) ? input.target : resolveHoldTarget(state, input.target);
    return audited(
      (tx) => restoreTarget(tx, { ...input, target, by: actor.subject }),
      ({ ended }) => ({ target, ended: ended.map(({ id, by, reason }) => ({ id, by, reason })) }),
    );
  },
});

export const HOLD_OPERATIONS = [holdsList, revoke, disable, restore] as const;
