import { expect, test } from "vitest";
import { temporaryFolder } from "../support/folders.ts";
import { toolgrant } from "../support/in-process.ts";
import { sink } from "../support/manifests.ts";
import { startReceiver } from "../support/sinks.ts";
import { createWorld, eventually } from "../support/world.ts";

test("Sinks are listed and tested, on the database and through a server, and their secret URL is not shown", async () => {
  const world = await createWorld();
  const [siem, chat] = [await startReceiver(), await startReceiver(() => 403)];
  const printed = async (...args) => (await world.run(...args)).stdout;
  expect(await printed("status")).not.toMatch(/sink/i);
  expect(await printed("sinks")).toContain("No Sink is applied.");

  world.secret("hook", `${chat.origin}/services/s3cret`);
  await world.apply(
    sink("siem", { url: siem.url }),
    sink("chat", { urlSecret: { file: "hook" }, origin: chat.origin, format: "slack" }),
  );
  expect(await printed("sinks", "test", "Sink/siem")).toContain(`${siem.origin} answered HTTP 200`);
  expect(siem.records()).toMatchObject([{ type: "sink.test", sink: { name: "siem" } }]);
  // No controller runs yet, so the test's own admin event waits.
  expect(await printed("status")).toMatch(/^siem +delivering +\d+s, \d+ events? +0 +0 +ndjson +http:/m);

  const root = await world.admin("key_create", { subject: "root", admin: true });
  const server = await world.start("serve");
  const env = { TOOLGRANT_HOME: temporaryFolder(), TOOLGRANT_URL: server.url, TOOLGRANT_TOKEN: root.token };
  const remote = (command) => toolgrant(command.split(" "), { cwd: world.dir, env });
  const listed = async () => (await remote("sinks list")).stdout;
  await eventually(listed).toMatch(
    /^chat +failing .*\n {2}\S+ answered HTTP 403\. Check .*\n {2}The next attempt/m,
  );
  await eventually(listed).toMatch(/^siem +delivering +none +[1-9]/m);

  expect((await remote("sinks test siem --json")).json).toMatchObject({ origin: siem.origin, status: 200 });
  expect((await remote("sinks list --json")).json.sinks).toMatchObject([{ name: "chat" }, { name: "siem" }]);
  const [refused, misspelled] = [await remote("sinks test chat"), await remote("sinks test seim --json")];
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("answered HTTP 403") });
  expect([misspelled.code, misspelled.json.error.code]).toEqual([1, "not_found"]);
  expect(refused.stderr + (await remote("status")).stdout).not.toContain("s3cret");
});
