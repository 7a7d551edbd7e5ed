import { expect, test } from "vitest";
import { renderManifest } from "../../../src/core/manifest/render.ts";
import { sink } from "../../support/manifests.ts";
import { diagnosticWith, parse, parseInvalid, parseValid } from "./parsing.ts";

const siem = (spec) => sink("siem", spec);
const secret = { file: "siem" };
const HOOK = { urlSecret: { file: "hook" }, origin: "https://hooks.slack.com" };
const TOKEN = "Zq7hunter2Xw";

test("a Sink's defaults, order and spelling make no difference, and it reads back from its own rendering", () => {
  const defaults = { auth: { type: "none" }, format: "ndjson", events: ["*"], where: {}, include: [] };
  const full = (origin, order) =>
    siem({
      ...HOOK,
      origin,
      auth: { type: "header", header: "DD-API-KEY", secret },
      signWith: { vault: "mcp/siem", key: "signing" },
      events: order(["call.*", "hold.placed"]),
      where: { connectors: order(["a", "b"]), outcomes: order(["denied", "failed"]) },
      include: order(["arguments", "results"]),
    });
  const written = parseValid(full("https://hooks.slack.com", (list) => list));

  expect(parseValid(siem(defaults)).digest).toBe(parseValid(siem()).digest);
  expect(parseValid(full("HTTPS://Hooks.Slack.com:443/", (list) => list.toReversed())).digest).toBe(
    written.digest,
  );
  for (const { manifest, digest } of [written, parseValid(siem())])
    expect(parseValid(renderManifest(manifest)).digest).toBe(digest);
});

test.each([
  { url: "https://splunk.acme.example:8088/services/collector/raw?sourcetype=toolgrant&index=audit" },
  { url: "https://http-intake.logs.datadoghq.com/api/v2/logs?ddsource=toolgrant&ddtags=env:prod" },
  { url: "https://bus.acme.example/topics/audit?partitionKey=toolgrant&api-version=2024-01-01" },
  { auth: { type: "bearer", scheme: "Splunk", secret } },
  { auth: { type: "header", header: "Authorization", secret } },
  { url: "https://siem.acme.example/5b1f0c1e-93a7-4c55-8f0d-6e2a9d41b7c3", auth: { type: "bearer", secret } },
])("accepts %j", (spec) => {
  parseValid(siem(spec));
});

test.each([
  [`https://ana:${TOKEN}@siem.acme.example/in`, "user name or password"],
  [`https://${TOKEN}@siem.acme.example/in`, "user name or password"],
  [`https://hooks.slack.com/services/T0/B0/${TOKEN}`, "Slack webhook"],
  [`https://HOOKS.slack.com./triggers/T0/1/${TOKEN} `, "Slack webhook"],
  [`https://discord.com/api/v10/webhooks/1/${TOKEN}/slack`, "Discord webhook"],
  [`https://acme.webhook.office.com/webhookb2/a@b/IncomingWebhook/${TOKEN}/c`, "Teams webhook"],
  [`https://prod-1.westus.logic.azure.com/workflows/1/triggers/manual?sv=1.0&sig=${TOKEN}`, "in its query"],
  [`https://chat.googleapis.com/v1/spaces/A/messages?key=a&token=${TOKEN}`, "in its query"],
  [`https://http-intake.logs.datadoghq.com/api/v2/logs?ddsource=x&dd-api-key=${TOKEN}`, "in its query"],
  [`https://http-intake.logs.datadoghq.eu/v1/input/${TOKEN}`, "API key"],
  [`https://endpoint1.collection.sumologic.com/receiver/v1/http/${TOKEN}`, "Sumo Logic"],
  [`https://siem.acme.example/in?accessToken=${TOKEN}#top`, "in its query"],
])("the secret URL %s is refused without being quoted", (url, why) => {
  const error = parseInvalid(siem({ url }));
  expect(error).toMatchObject(diagnosticWith("secret_in_url", why));
  expect(error.message).toContain("urlSecret");
  expect(JSON.stringify(parse(siem({ url })))).not.toContain(TOKEN);
});

test("a secret URL in the wrong field is not quoted either", () => {
  const url = `https://hooks.slack.com/services/T0/B0/${TOKEN}`;
  const misplaced = [
    { origin: url },
    { urlSecret: url },
    { urlSecret: { file: url } },
    { [url]: "x" },
    { events: [url] },
  ];
  for (const spec of misplaced) expect(parseInvalid(siem({ ...HOOK, ...spec })).message).not.toContain(TOKEN);
});

test.each([
  [{ url: undefined }, "missing_field", "needs url, or urlSecret with its origin"],
  [{ urlSecret: secret }, "missing_field", "spec.origin is missing"],
  [{ ...HOOK, url: "https://a.example" }, "conflict", "does not go with url"],
  [{ origin: "https://a.example" }, "conflict", "only with urlSecret"],
  [{ ...HOOK, origin: "hooks.slack.com" }, "invalid_url", "such as https://hooks.slack.com"],
  [{ ...HOOK, origin: "https://hooks.slack.com/services" }, "invalid_url", "belongs in the secret"],
  [{ ...HOOK, origin: "https://ana:pw@a.example" }, "invalid_url", "belongs in the secret"],
  [{ url: "siem.acme.example/in" }, "invalid_url", "http or https URL"],
  [{ ...HOOK, urlSecret: { file: "a", env: "A" } }, "conflict", "only one of file, env or vault"],
  [{ signWith: { vault: "mcp/siem" } }, "missing_field", 'spec.signWith needs "key"'],
  [{ auth: { type: "bearer" } }, "missing_field", 'needs "secret"'],
  [{ auth: { type: "header", secret } }, "missing_field", 'needs "header"'],
  [{ auth: { type: "none", secret } }, "conflict", "does not go with type none"],
  [{ auth: { type: "oauth2", secret } }, "invalid_value", "a Sink gets no tokens"],
  [{ auth: { type: "basic", secret } }, "invalid_value", "scheme: Basic"],
  [{ auth: { type: "bearer", secret, revision: "2" } }, "unknown_field", "rereads its secrets"],
  [{ auth: { type: "bearer", secret, clientId: "a" } }, "unknown_field", "is for oauth2"],
  [{ auth: { type: "bearer", secret, per: "caller" } }, "unknown_field", "only for a Connector"],
  [{ enabled: false }, "unknown_field", "delivers until it is deleted"],
  [{ auth: { type: "header", header: "Content-Type", secret } }, "invalid_header", "reserves"],
  [{ auth: { type: "header", header: "Webhook-Signature", secret } }, "invalid_header", "toolgrant sets"],
  [{ auth: { type: "header", header: "X Key", secret } }, "invalid_header", "not a header name"],
  [{ events: ["aproval.requested"] }, "invalid_value", 'Did you mean "approval.requested"?'],
  [{ events: ["holds.*"] }, "invalid_value", 'Did you mean "hold.*"?'],
  [{ events: ["call"] }, "invalid_value", 'Did you mean "call.*"?'],
  [{ events: ["call.denied"] }, "invalid_value", "where.outcomes"],
  [{ events: ["approval.approved"] }, "invalid_value", "give approval.decided"],
  [{ events: [] }, "empty_value", "empty list"],
])("refuses %j", (spec, code, words) => {
  expect(parseInvalid(siem(spec))).toMatchObject(diagnosticWith(code, words));
});

test.each([
  [{ url: "http://siem.acme.example/in" }, "plain_http"],
  [{ ...HOOK, origin: "http://chat.acme.example" }, "plain_http"],
  [{ url: "https://chat.acme.example/hooks/xk3u8wq1fbn5ze7m9rj4hcd6ty" }, "secret_in_url"],
  [{ url: "https://logs.example/inputs/5b1f0c1e-93a7-4c55-8f0d-6e2a9d41b7c3/tag" }, "secret_in_url"],
  [{ auth: { type: "bearer", secret }, signWith: secret }, "secret_reused"],
])("warns of %j", (spec, code) => {
  expect(parse(siem(spec))).toMatchObject({ objects: [{}], diagnostics: [{ severity: "warning", code }] });
});
