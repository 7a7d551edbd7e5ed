import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { gitops } from "../controllers/gitops.ts";
import { grant, toFiles } from "../support/manifests.ts";
import { eventually } from "../support/world.ts";

const SECRET = "webhook-secret";
const BODY = JSON.stringify({ ref: "refs/heads/other", after: "f".repeat(40) });
const signed = (secret, body) => ({
  "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
});
const deliver = async ({ url }, headers) =>
  (await fetch(`${url}/webhook`, { method: "POST", headers, body: BODY })).status;

test("an authentic delivery only wakes the controller, and any other does nothing", async () => {
  const { world, repository, start, applied } = await gitops({ env: { TOOLGRANT_WEBHOOK_SECRET: SECRET } });
  const server = await start("serve", "--interval", "1h");

  for (const headers of [{}, signed("guess", BODY), signed(SECRET, "other"), { "x-gitlab-token": "" }]) {
    expect(await deliver(server, headers)).toBe(401);
  }
  expect(await world.sql("select requested from sync")).toEqual([{ requested: 0 }]);

  for (const [index, headers] of [signed(SECRET, BODY), { "x-gitlab-token": SECRET }].entries()) {
    const commit = repository.commit(toFiles(grant(`more-${index}`)));
    expect(await deliver(server, headers)).toBe(202);
    await eventually(applied).toBe(commit);
  }
});

test("with no secret there is no webhook, and a controller brokers no call", async () => {
  const { start } = await gitops();
  const controller = await start("controller");

  expect(await deliver(controller, signed("", BODY))).toBe(404);
  expect((await fetch(`${controller.url}/mcp`, { method: "POST" })).status).toBe(404);
});
