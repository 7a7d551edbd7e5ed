import type { TSchema } from "typebox";
import { memoize } from "../../core/collections.ts";
import { Fault } from "../../core/fault.ts";
import { quoted } from "../../core/text/escape.ts";
import { maskTokens } from "../../core/text/tokens.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { recordAdminEvent } from "../../io/postgres/tables/admin-events.ts";
import type { Control } from "../control.ts";
import { assertActorNotHeld } from "../holds/enforce.ts";
import type { Actor } from "../identity/actor.ts";
import { limitPerCaller } from "../identity/limiter.ts";
import type { Operation, OperationContext } from "./define.ts";
import { validateInput } from "./input.ts";
import { type InputOf, OPERATIONS, type OperationName, type OutputOf } from "./list.ts";

const byName = new Map<string, Operation<string, TSchema, TSchema>>(
  OPERATIONS.map((operation) => [operation.name, operation]),
);

/**
 * Administrators' operations that read, and those that write, each get a few connections. So no burst of slow questions
 * keeps a revocation waiting, nor other callers, who have queues of their own.
 */
const sharesOf = memoize((control: Control) => ({
  reading: { ...control, db: control.db.limitedTo(3) },
  writing: { ...control, db: control.db.limitedTo(3) },
}));

/**
 * Throws `forbidden` unless the actor may use the operation. The REST and admin MCP routes also call this before
 * they read any input, so that an unauthorised caller learns nothing from validation errors.
 */
export function authorise(actor: Actor, { who, name }: { who: "admin" | "caller"; name: string }): void {
  if (who === "caller" || (actor.admin && actor.run === undefined)) return;
  throw new Fault(
    "forbidden",
    `Only an administrator may use ${name}.`,
    "Use an administrator's key, or sign in as a member of an administrators' group.",
  );
}

/** The input without its `writeOnly` fields. Those hold credentials, which must never reach the audit trail. */
function withoutWriteOnly(schema: TSchema, input: object): object {
  const { properties = {} } = schema as { properties?: Record<string, { writeOnly?: boolean }> };
  return Object.fromEntries(Object.entries(input).filter(([field]) => !properties[field]?.writeOnly));
}

/** A reason is kept for good, and during an incident somebody may paste the leaked token into it. */
function withMaskedReason(input: object): object {
  return "reason" in input && typeof input.reason === "string"
    ? { ...input, reason: maskTokens(input.reason) }
    : input;
}

/** Authorises, validates and audits one operation, whether it came by REST, admin MCP or the command line. */
export async function invoke<Name extends OperationName>(
  whole: Control,
  actor: Actor,
  name: Name,
  given: InputOf<Name>,
): Promise<OutputOf<Name>> {
  const operation = byName.get(name);
  if (operation === undefined) {
    throw new Fault("not_found", `There is no operation ${quoted(name)}.`, "Check the client's version.");
  }
  authorise(actor, operation);
  await assertActorNotHeld(whole, actor);
  const input = withMaskedReason(validateInput(operation.input, given));

  const share = operation.route.startsWith("GET") ? "reading" : "writing";
  const control = actor.admin ? sharesOf(whole)[share] : whole;
  const recordIn = (db: Queryable, details?: object): Promise<void> =>
    recordAdminEvent(db, actor.subject, name, { ...withoutWriteOnly(operation.input, input), ...details });
  const record: OperationContext["record"] = (details) => recordIn(control.db, details);
  const audited: OperationContext["audited"] = (work, details) =>
    control.db.transaction(async (tx) => {
      const result = await work(tx);
      await recordIn(tx, details?.(result));
      return result;
    });
  const run = (): Promise<unknown> => operation.run({ control, actor, audited, record }, input);
  return (await (actor.admin ? run() : limitPerCaller(whole.db, actor, run))) as OutputOf<Name>;
}
