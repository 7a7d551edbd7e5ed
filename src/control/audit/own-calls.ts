// `my_calls`: a caller's own receipts, less all that is for operators.
import Type, { type Static } from "typebox";
import { closedObject } from "../../core/typebox.ts";
import { type ReceiptFilter, readReceipts, readSubjectsSince } from "../../io/postgres/tables/receipts.ts";
import type { Control } from "../control.ts";
import type { Actor } from "../identity/actor.ts";
import { paginateRows } from "../operations/paging.ts";
import { type Receipt, ReceiptSchema } from "./receipt-format.ts";
import { toReceipt } from "./receipts.ts";

/** Not `address`, which would tell whoever holds a shared or stolen token where its other holders are. */
const FIELDS = [
  "invocationId",
  "at",
  "outcome",
  "code",
  "connector",
  "tool",
  "effect",
  "arguments",
  "run",
  "keyId",
  "client",
  "traceId",
  "approvalId",
  "durationMs",
  "isError",
] as const;

export const OwnCallSchema = closedObject(Type.Pick(ReceiptSchema, FIELDS).properties);
type OwnCall = Static<typeof OwnCallSchema>;

/** A subject alone does not say whose a call is: keys can share one, as can CI jobs, and people of two providers. */
async function ownCallFilter({ db }: Control, actor: Actor): Promise<Omit<ReceiptFilter, "limit">> {
  const { run, subject, issuer, qualifiedSubject, repository, keyId } = actor;
  if (run) return { run: run.id };
  if (issuer === undefined) return keyId === undefined ? { subject } : { key: keyId };
  return { subject, repository, qualifiedSubject, since: await readSubjectsSince(db, issuer) };
}

/** A tool that is not granted must look like one that does not exist, so this has only what the caller sent. */
function asCalled({ calledAs, connector, tool }: Receipt): Partial<OwnCall> {
  const name = calledAs ?? (connector === null ? tool : `${connector}__${tool}`);
  const [, prefix = null, rest = name] = /^([a-z0-9-]+)__(.+)$/s.exec(name) ?? [];
  return { connector: prefix, tool: rest, effect: null, arguments: {} };
}

function toOwnCall(receipt: Receipt): OwnCall {
  const call = Object.fromEntries(FIELDS.map((field) => [field, receipt[field]])) as OwnCall;
  const isUngranted = receipt.calledAs !== undefined || receipt.code === "not_granted";
  return isUngranted ? { ...call, ...asCalled(receipt) } : call;
}

export async function ownCalls(
  control: Control,
  actor: Actor,
  paging: Parameters<typeof paginateRows>[0],
): Promise<{ calls: OwnCall[]; next: string | null }> {
  const filter = await ownCallFilter(control, actor);
  const { rows, next } = await paginateRows(paging, (range) =>
    readReceipts(control.db, { ...filter, ...range }),
  );
  return { calls: rows.map((stored) => toOwnCall(toReceipt(stored))), next };
}
