import type { StoredReceipt } from "../../io/postgres/tables/receipts.ts";
import type { CallRecord, OutcomeRecord, Receipt } from "./receipt-format.ts";

const NO_OUTCOME =
  "No outcome was recorded by the call's deadline: its broker stopped, or lost the database.";

export function receiptOf(stored: StoredReceipt): Receipt {
  const { invocationId, at, outcome, subject, connector, tool, grant, finishedAt } = stored;
  const call: CallRecord = JSON.parse(stored.call);
  const ending: Partial<OutcomeRecord> = JSON.parse(stored.ending ?? "{}");
  return {
    invocationId,
    at,
    verb: outcome === "denied" ? "connector_access_denied" : "connector_action_invoked",
    outcome,
    subject,
    connector,
    tool,
    provider: null,
    actionId: null,
    grant,
    ...call,
    code: call.code ?? ending.code ?? null,
    cause: call.cause ?? ending.cause ?? (outcome === "unresolved" ? NO_OUTCOME : null),
    finishedAt,
    durationMs: ending.durationMs ?? null,
    isError: ending.isError ?? null,
    resultBytes: ending.resultBytes ?? null,
  };
}
