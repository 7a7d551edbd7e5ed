import Type from "typebox";
import { Fault } from "../../core/fault.ts";
import { AccessRowSchema } from "../../core/plan/access-format.ts";
import { HoldSchema } from "../../core/policy/format.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import { quoted } from "../../core/text/escape.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import { closedObject } from "../../core/typebox.ts";
import {
  eraseCredentials,
  lockConnections,
  readEncryptedValues,
} from "../../io/postgres/tables/credentials.ts";
import { endHold, insertHolds, readHolds } from "../../io/postgres/tables/holds.ts";
import { defineOperation } from "../operations/define.ts";
import { Reason, textLine } from "../operations/fields.ts";
import { NextCursor, PAGING, paginate } from "../operations/paging.ts";
import { type LiveState, requireAppliedConnector } from "../state/live.ts";
import { assertHoldable, normaliseHoldTarget, remainingAccess, subjectWarnings } from "./targets.ts";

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
    const target = normaliseHoldTarget(input.target);
    await assertHoldable(control.db, await control.states.fresh(), target);
    await audited((tx) => insertHolds(tx, [target], input.reason, actor.subject));

    const state = await control.states.fresh();
    return {
      holds: state.holdList.filter((hold) => hold.target === target),
      remaining: remainingAccess(state, target),
      warnings: await subjectWarnings(control.db, state, target),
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

    const erasedRevisions = await audited(
      async (tx) => {
        if (clearSecret) await lockConnections(tx);
        await insertHolds(tx, [...targets], reason, actor.subject);
        return clearSecret ? eraseCredentials(tx, name) : 0;
      },
      (erased) => ({ held: [...targets], erasedRevisions: erased }),
    );
    return {
      holds: (await readHolds(control.db)).filter(({ target }) => targets.has(target)),
      erasedRevisions,
    };
  },
});

const restore = defineOperation({
  name: "restore",
  summary: "End a hold.",
  who: "admin",
  route: "POST /holds/restore",
  input: closedObject({ target: HoldTargetField, reason: Reason }),
  output: closedObject({
    restored: HoldSchema,
    holds: Type.Array(HoldSchema, { description: "Those that remain." }),
  }),
  run: ({ audited }, input) =>
    audited(async (tx) => {
      const target = normaliseHoldTarget(input.target);
      const holds = await readHolds(tx);
      const restored = holds.find((hold) => hold.target === target && hold.until !== "valid-commit");
      if (restored) {
        await endHold(tx, target);
        return { restored, holds: holds.filter((hold) => hold !== restored) };
      }
      const targets = holds.map((hold) => hold.target);
      if (targets.includes(target)) {
        throw new Fault(
          "held_by_commit",
          `${quoted(target)} is held because a commit that could not be applied takes it away.`,
          "Fix or revert that commit: the next valid one ends the hold.",
        );
      }
      throw new Fault(
        "not_found",
        `${quoted(target)} is not held.${didYouMean(target, targets)}`,
        "`toolgrant status` lists the holds.",
      );
    }),
});

export const HOLD_OPERATIONS = [holdsList, revoke, disable, restore] as const;
