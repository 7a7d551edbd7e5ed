import { onTestFinished } from "vitest";
import { sealEvents } from "../../../src/control/audit/seal.ts";
import { appliedSink } from "../../../src/control/sinks/applied.ts";
import { deliverToSink } from "../../../src/control/sinks/deliver.ts";
import { createLog } from "../../../src/io/log.ts";
import { sink } from "../../support/manifests.ts";
import { startReceiver } from "../../support/sinks.ts";
import { trailWorld } from "../audit/trail.ts";

/** The Sink siem, with no controller: the test decides when it is delivered to. By default it takes only admin events. */
export async function sinkScene(spec = {}, options = {}) {
  const world = await trailWorld(options);
  const receiver = await startReceiver();
  const put = (more) =>
    world.apply(sink("siem", { url: receiver.url, events: ["admin.acted"], ...spec, ...more }));
  await put();
  const { control } = (await world.client()).local;
  const logs = [];
  const log = createLog("info", { write: (line) => logs.push(JSON.parse(line)) });
  const stopping = new AbortController();
  onTestFinished(() => stopping.abort());
  return {
    world,
    receiver,
    logs,
    put,
    async deliver() {
      await sealEvents(control.db);
      const applied = appliedSink(await control.states.fresh(), "siem");
      await deliverToSink({ control, db: control.db, log, sink: applied, signal: stopping.signal });
    },
    status: async () => (await world.admin("status")).sinks[0],
    /** Admin events whose details are `{ n }`, from `first` on. */
    notes: (amount, first = 1, padding = 0) =>
      world.sql(
        `insert into events (kind, subject, body)
         select 'act', 'ana', json_build_object('action', 'note', 'details', json_build_object('n', n, 'pad', repeat('é', $3)))
         from generate_series($1::int, $2::int) n`,
        [first, first + amount - 1, padding],
      ),
    received: () => receiver.records("admin.acted").flatMap(({ admin }) => admin.details.n ?? []),
    /** Seconds until the next attempt, which then becomes due. */
    async skipBackoff() {
      const [{ wait }] = await world.sql(
        "select extract(epoch from retry_at - $1::timestamptz) as wait from sinks",
        [new Date(receiver.requests.at(-1)?.at ?? Date.now()).toISOString()],
      );
      await world.sql("update sinks set retry_at = now() - interval '1 second'");
      return wait;
    },
  };
}

export const upTo = (amount) => Array.from({ length: amount }, (_, index) => index + 1);
