// The records of calls. A call can have three events after its intent, in any order: its broker's outcome, a
// controller's note that it is overdue, and an operator's resolution. The first of them finishes it.
import type { RecordEvent } from "../../io/postgres/tables/record-events.ts";
import type { Receipt } from "./receipt-format.ts";
import { toReceipt } from "./receipts.ts";
import type { Included, RecordContent } from "./record-format.ts";

type StoredCall = NonNullable<RecordEvent["receipt"]>;

/** Starts the body of an `outcome` or `overdue` event, if the call is a read that needs no decision. */
const LOST_READ = '{"lostRead":true';

/** `open_calls` forgets a call once it is decided, so whether it needed a decision is read from its events. */
function receiptOf(stored: StoredCall, { seq, overdue }: RecordEvent): Receipt {
  const receipt = toReceipt({ ...stored, seq, needsDecision: true });
  const blocksRun = receipt.run !== null && !(overdue ?? stored.ending)?.startsWith(LOST_READ);
  receipt.needsDecision &&= receipt.effect !== "read" || blocksRun;
  return receipt;
}

function withOnly(include: Included, receipt: Receipt): RecordContent["call"] {
  const { arguments: args, excerpts, result, resultExcerpt, ...call } = receipt;
  // That cause names keys from inside the arguments, or quotes a value that a header contradicts.
  if (call.code === "invalid_arguments" && !include.includes("arguments")) call.cause = null;
  return Object.assign(
    call,
    include.includes("arguments") && { arguments: args, ...(excerpts && { excerpts }) },
    include.includes("results") && { result, resultExcerpt },
  );
}

export function callRecords(event: RecordEvent, include: Included): RecordContent[] {
  const { kind, receipt: stored, overdue } = event;
  if (stored === null) return [];
  const record = (type: RecordContent["type"], asOf = stored): RecordContent => ({
    type,
    call: withOnly(include, receiptOf(asOf, event)),
  });

  const endings = [stored.ending, overdue, stored.decision].filter((body) => body !== null);
  if (endings.length > 1) return kind === "overdue" ? [] : [record("call.decided")];
  if (kind !== "resolution") return [record("call.finished")];
  // The operator was quicker than any controller, so nothing has finished the call yet.
  const undecided = { ...stored, outcome: "unresolved", decision: null } as const;
  return [record("call.finished", undecided), record("call.decided")];
}
