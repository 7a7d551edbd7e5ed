import { randomUUID } from "node:crypto";
import Type from "typebox";
import { sinkOrigin } from "../../core/manifest/sink.ts";
import { asFault } from "../../core/status/problem.ts";
import { closedObject } from "../../core/typebox.ts";
import { retrySinksNow } from "../../io/postgres/tables/sinks.ts";
import type { AuditRecord } from "../audit/record-format.ts";
import { defineOperation } from "../operations/define.ts";
import { requireAppliedSink } from "./applied.ts";
import { SINK_FORMATS } from "./formats.ts";
import { sendToSink } from "./send.ts";

const sinkTest = defineOperation({
  name: "sink_test",
  summary: "Send a Sink one test record now. If it arrives, a Sink that was backing off is retried.",
  who: "admin",
  route: "POST /sinks/{name}/test",
  input: closedObject({ name: Type.String({ minLength: 1 }) }),
  output: closedObject({
    name: Type.String(),
    origin: Type.String(),
    status: Type.Integer({ description: "The HTTP status of the receiver's answer." }),
    durationMs: Type.Integer(),
  }),
  async run({ control, actor, record }, { name }) {
    const sink = requireAppliedSink(await control.states.current(), name);
    await record({});
    const test: AuditRecord = {
      id: `test-${randomUUID()}`,
      type: "sink.test",
      at: new Date().toISOString(),
      seq: 0,
      sink: { name, by: actor.subject },
    };
    const [batch] = SINK_FORMATS[sink.spec.format].toBatches([test]);
    const sentAt = performance.now();
    const sent = await sendToSink(control, sink, batch?.body ?? "");
    if (sent.kind !== "delivered") throw asFault(sent.problem);
    const durationMs = Math.round(performance.now() - sentAt);
    await retrySinksNow(control.db, [name]);
    return { name, origin: sinkOrigin(sink), status: sent.status, durationMs };
  },
});

export const SINK_OPERATIONS = [sinkTest] as const;
