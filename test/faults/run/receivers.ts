// The servers of the three Sinks. `steady` takes everything, `troubled` is struck by faults, and `hanging` never answers.
import { hash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { reservePort } from "../../support/ports.ts";

/** What the checker needs of a line, so that millions of records need not be kept. */
function digestRecord(line, at) {
  const { id, seq, type, call } = JSON.parse(line);
  const { invocationId, outcome } = call ?? {};
  return { id, seq, type, invocationId, outcome, digest: hash("sha1", line, "base64"), at, taken: false };
}

/** It logs each record that it reads. A fault replaces its `beforeBody` or `afterBody`, which return whether to go on. */
async function startReceiver({ history, now }, name) {
  const log = [];
  history.records[name] = log;
  const { port, release } = await reservePort();

  const server = createServer(async (request, response) => {
    if (!receiver.beforeBody(response)) return;
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const at = now();
    const records = body.split("\n").flatMap((line) => (line ? digestRecord(line, at) : []));
    log.push(...records);
    if (!(await receiver.afterBody(response))) return;
    for (const record of records) {
      record.taken = true;
      if (record.type === "call.finished") receiver.finished.add(record.invocationId);
    }
    receiver.takenAt = now();
    response.end();
  });

  const receiver = {
    origin: `http://127.0.0.1:${port}`,
    finished: new Set(),
    takenAt: 0,
    beforeBody: () => true,
    afterBody: () => true,
    start: () => once(server.listen(port, "127.0.0.1"), "listening"),
    stop: () => server.close().closeAllConnections(),
    close() {
      receiver.stop();
      release();
    },
  };
  await receiver.start();
  return receiver;
}

export async function startReceivers(trial, atEnd) {
  const receivers = {};
  for (const name of ["steady", "troubled", "hanging"]) {
    receivers[name] = await startReceiver(trial, name);
    atEnd(receivers[name].close);
  }
  // Nothing is owed to a Sink that never answers.
  delete trial.history.records.hanging;
  receivers.hanging.beforeBody = (response) => {
    const hang = { from: trial.now(), until: Infinity };
    trial.history.hangs.push(hang);
    response.req.resume();
    response.on("close", () => Object.assign(hang, { until: trial.now() }));
    return false;
  };
  return receivers;
}
