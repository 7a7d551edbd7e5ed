// Callers who do nothing wrong and whose access nobody revokes. Each broker has one of each kind.
import { setTimeout as pause } from "node:timers/promises";
import { BACKOFF } from "./callers.ts";
import { STEADY, TOOLS } from "./config.ts";

export async function runBystanders(trial, { brokers }, clients) {
  const [reader, writer, dispatcher] = await Promise.all(
    ["reader", "writer", "dispatcher"].map((subject) => clients.newKey(subject)),
  );
  const kinds = [
    { bystander: "a key that reads", tools: ["get_issue"], enter: () => reader },
    { bystander: "a key that writes", tools: ["create_issue"], enter: () => writer },
    { bystander: "a run", tools: TOOLS, enter: () => clients.newRun(dispatcher, "resident") },
  ];

  async function keepCalling(broker, { bystander, tools, enter }) {
    let holder;
    for (let turn = 0; trial.isLoading; turn++) {
      holder ??= { ...(await trial.until("a bystander's run starts", enter)), bystander };
      const url = await trial.until("a bystander's broker listens", () => broker.url);
      const call = { broker: { url }, connector: STEADY, tool: tools[turn % tools.length], prefix: "PAY" };
      if ((await clients.call(holder, call)) === "ok") continue;
      // A write that was lost in an outage would rightly block its run later, so a new run takes over.
      holder = undefined;
      await pause(BACKOFF);
    }
  }
  await Promise.all(brokers.flatMap((broker) => kinds.map((kind) => keepCalling(broker, kind))));
}
