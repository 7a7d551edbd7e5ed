import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../support/folders.ts";
import { connector, sink } from "../../support/manifests.ts";
import { createWorld } from "../../support/world.ts";

const HOOK = "https://hooks.slack.com/services/T0/B0/hunter2";
const chat = (spec) =>
  sink("chat", {
    urlSecret: { file: "hook" },
    origin: "https://hooks.slack.com",
    format: "slack",
    events: ["hold.*"],
    ...spec,
  });

test("a Sink goes through a saved plan, history and drift, and no command shows its secret URL", async () => {
  const world = await createWorld();
  const said = [];
  async function run(...args) {
    const result = await world.run(...args);
    said.push(result.stdout, result.stderr);
    return result;
  }
  const saved = join(temporaryFolder(), "plan.json");
  world.secret("hook", HOOK);
  world.put(chat(), connector("tracker", { enabled: false, record: ["results"] }));

  expect((await run("plan", "--out", saved)).stdout).toContain(
    "The new Sink/chat at https://hooks.slack.com",
  );
  expect((await run("apply", "--plan", saved)).code).toBe(0);
  expect((await run("plan")).stdout).toContain("No changes.");
  expect((await run("history")).stdout).toContain("+Sink/chat");

  world.put(chat({ events: ["hold.*", "sync.stalled"] }));
  expect(await run("drift")).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/Sink\/chat.*sync\.stalled/s),
  });

  world.put(chat({ urlSecret: undefined, origin: undefined, url: HOOK }));
  for (const command of [
    "validate",
    "validate --format github",
    "plan --format markdown",
    "drift",
    "apply --yes",
  ]) {
    const { code, stdout, stderr } = await run(...command.split(" "));
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining("urlSecret")]);
  }
  expect(said.join()).not.toContain("hunter2");
});

test("a draft Connector cannot take a Sink's secret without being confirmed", async () => {
  const world = await createWorld();
  const tracker = await world.upstream();
  const auth = { type: "bearer", secret: { file: "siem" } };
  world.secret("siem", "s3cret");
  await world.apply(sink("siem", { url: new URL("/ingest", tracker.url).href, auth }));
  world.put(connector("tracker", { url: tracker.url, auth }));

  await expect(
    world.admin("connector_test", { connector: "tracker", url: tracker.url, auth }),
  ).rejects.toMatchObject({
    code: "confirmation_needed",
  });
  expect(await world.run("discover", "tracker")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--yes"),
  });
});
