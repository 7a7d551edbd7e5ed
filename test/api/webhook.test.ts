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

test("each git host's signature is accepted, but not for another secret, body or time", async () => {
  const key = Buffer.alloc(32, 7);
  const secret = `whsec_${key.toString("base64")}`;
  const { start } = await gitops({ env: { TOOLGRANT_WEBHOOK_SECRET: secret } });
  const server = await start("serve", "--interval", "1h");
  const hex = (by, body, algorithm = "sha256") => createHmac(algorithm, by).update(body).digest("hex");
  function gitlab(by, body, age = 0) {
    const timestamp = Math.floor(Date.now() / 1000) - age;
    const signature = createHmac("sha256", by).update(`id-1.${timestamp}.${body}`).digest("base64");
    return {
      "webhook-id": "id-1",
      "webhook-timestamp": `${timestamp}`,
      "webhook-signature": `v1,b2xk v1,${signature}`,
    };
  }
  const hosts = [
    [secret, (...signing) => ({ "x-hub-signature": `sha256=${hex(...signing)}` })],
    [secret, (...signing) => ({ "x-gitea-signature": hex(...signing) })],
    [secret, (...signing) => ({ "x-forgejo-signature": hex(...signing) })],
    [
      secret,
      (...signing) => ({ ...signed(...signing), "x-hub-signature": `sha1=${hex(...signing, "sha1")}` }),
    ],
    [key, gitlab],
    [key, (...signing) => ({ ...gitlab(...signing), "x-gitlab-token": "an older secret token" })],
  ];

  for (const [by, sign] of hosts) {
    const deliveries = [sign(by, BODY), sign("guess", BODY), sign(by, "other")];
    expect(await Promise.all(deliveries.map((headers) => deliver(server, headers)))).toEqual([202, 401, 401]);
  }
  for (const headers of [
    gitlab(key, BODY, 3600),
    gitlab(key, BODY, -3600),
    { ...gitlab(key, BODY), "webhook-id": "id-2" },
    { "x-hub-signature": `sha1=${hex(secret, BODY, "sha1")}` },
    { "x-gitea-signature": "" },
  ])
    expect(await deliver(server, headers)).toBe(401);
});

test("with no secret there is no webhook, and a controller brokers no call", async () => {
  const { start } = await gitops();
  const controller = await start("controller");

  expect(await deliver(controller, signed("", BODY))).toBe(404);
  expect((await fetch(`${controller.url}/mcp`, { method: "POST" })).status).toBe(404);
});
