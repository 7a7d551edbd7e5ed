// Faults of the troubled Sink. Each lasts until it has hit a request, and ends when the Sink takes records again.
import { setTimeout as pause } from "node:timers/promises";

const SLOW = 3_000;

function takesRecords({ trial, receivers: { troubled } }) {
  const from = trial.now();
  return trial.until("the troubled Sink takes records again", () => troubled.takenAt > from);
}

/** Does `act` to the next request, before or after its body is read. Only a slow answer takes the records. */
const atNextRequest =
  (step, act, { takes = false } = {}) =>
  async (stage) => {
    const { troubled } = stage.receivers;
    const usual = troubled[step];
    let acting;
    troubled[step] = (response) => {
      troubled[step] = usual;
      acting = Promise.resolve(act(response, stage)).then(() => true);
      return takes && acting;
    };
    await stage.trial.until("a request reaches the troubled Sink", () => acting);
    return takesRecords(stage);
  };

const reset = (response) => response.socket?.resetAndDestroy();

/** It quotes the request's URL and credential, as some servers do. */
const refuse = (status, headers) => (response) =>
  response.writeHead(status, headers).end(`${response.req.url} ${response.req.headers.authorization}`);

/** Only toolgrant can tell that a connection was refused. */
async function goDown(stage) {
  const { trial, clients, receivers } = stage;
  receivers.troubled.stop();
  await trial.until("the status says that the troubled Sink is failing", async () => {
    const { sinks } = await clients.admin("GET /status");
    return sinks.find(({ name }) => name === "troubled").state === "failing";
  });
  await receivers.troubled.start();
  return takesRecords(stage);
}

const killLeader = (_, { trial, controllers }) =>
  trial.until("a controller leads", () => controllers.find(({ url, leads }) => url && leads)?.kill());

export const SINK_FAULTS = {
  "a Sink is slow": atNextRequest("afterBody", () => pause(SLOW), { takes: true }),
  "a Sink is down": goDown,
  "a Sink resets before it reads": atNextRequest("beforeBody", reset),
  "a Sink resets after it has read": atNextRequest("afterBody", reset),
  "a Sink answers 429": atNextRequest("afterBody", refuse(429, { "retry-after": "2" })),
  "kill -9 of a controller that waits for a Sink": atNextRequest("afterBody", killLeader),
};
