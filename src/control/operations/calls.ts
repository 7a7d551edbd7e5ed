import Type from "typebox";
import { validate as isUuid } from "uuid";
import { Fault } from "../../core/fault.ts";
import { closedObject, orNull } from "../../core/shape.ts";
import { quoted } from "../../core/text/inert.ts";
import { readReceipts } from "../../io/postgres/tables/receipts.ts";
import { OutcomeSchema, ReceiptSchema } from "../audit/receipt-format.ts";
import { receiptOf } from "../audit/receipts.ts";
import { defineOperation } from "./define.ts";
import { line, Principal, Time } from "./fields.ts";

export const callsList = defineOperation({
  name: "calls_list",
  summary: "List receipts, newest first.",
  who: "admin",
  input: closedObject({
    outcome: Type.Optional(OutcomeSchema),
    subject: Type.Optional(Principal),
    connector: Type.Optional(line(63)),
    since: Type.Optional(Time),
    limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 100_000, description: "Default 50." })),
    cursor: Type.Optional(
      Type.String({ pattern: "^[0-9]{1,15}$", description: "The `next` of an earlier page." }),
    ),
  }),
  output: closedObject({ calls: Type.Array(ReceiptSchema), next: orNull(Type.String()) }),
  async run({ control }, { cursor, limit = 50, ...filter }) {
    const before = cursor === undefined ? undefined : Number(cursor);
    const found = await readReceipts(control.db, { ...filter, before, limit: limit + 1 });
    const page = found.slice(0, limit);
    return { calls: page.map(receiptOf), next: found.length > limit ? String(page.at(-1)?.seq) : null };
  },
});

export const callsShow = defineOperation({
  name: "calls_show",
  summary: "Show one receipt.",
  who: "admin",
  input: closedObject({ invocationId: Type.String() }),
  output: ReceiptSchema,
  async run({ control }, { invocationId }) {
    const [stored] = isUuid(invocationId) ? await readReceipts(control.db, { invocationId, limit: 1 }) : [];
    if (stored) return receiptOf(stored);
    throw new Fault(
      "not_found",
      `No call has the id ${quoted(invocationId)}.`,
      "`toolgrant calls list` shows the ids.",
    );
  },
});
