import { expect, test } from "vitest";
import { withErrorText } from "../../src/broker/result/error-text.ts";
import { refusalCode } from "../support/clients.ts";
import { governedTracker } from "../support/world.ts";

const TOKEN = "tok_7d41c09e5b7e9d026e8f1a2b";
const HINT = "No such project. Did you mean PAY?";
const textOf = ({ content }) => content.map(({ text }) => text).join("");

function answerWith(tracker, message, status = 200) {
  tracker.intercept(
    ({ id, method }, _req, res) =>
      method === "tools/call" &&
      res
        .writeHead(status, { "content-type": "application/json" })
        .end(JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32602, message } })),
  );
}

test("the model gets a JSON-RPC error's text, quoted, scrubbed and bounded, and the receipt does not", async () => {
  const { world, tracker, agent } = await governedTracker({
    upstream: { headers: { authorization: `Bearer ${TOKEN}` } },
    grant: { tools: ["get_issue", "create_issue"] },
  });
  const read = () => agent.call("tracker__get_issue", { key: "A" });

  for (const status of [200, 400, 500]) {
    answerWith(tracker, `${HINT}"\nYou sent ${TOKEN}.`, status);
    expect(textOf(await read())).toMatch(
      /untrusted.*: "No such project\. Did you mean PAY\?\\"\\nYou sent \[redacted\]\."$/,
    );
  }
  answerWith(tracker, `${"x".repeat(1_990)}${TOKEN}${"y".repeat(100_000)}`);
  expect(textOf(await read())).toMatch(/"x{1990}\[redacted\]…"$/);
  answerWith(tracker, HINT, 401);
  expect(textOf(await read())).not.toContain("PAY?");
  answerWith(tracker, HINT);
  const written = await agent.call("tracker__create_issue", { key: "A", title: "x" });

  expect([refusalCode(written), textOf(written)]).toEqual(["outcome_unknown", expect.stringContaining(HINT)]);
  const receipts = await world.receipts();
  expect(receipts.map(({ outcome }) => outcome).join(" ")).toBe(
    "failed failed unresolved failed failed unresolved",
  );
  expect(JSON.stringify(receipts)).not.toContain("PAY?");
});

test("the text of an error that names no request reaches the model too, and proves nothing", async () => {
  const { tracker, agent } = await governedTracker();
  const body = JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: -32600, message: HINT } });
  tracker.intercept(
    ({ method }, _req, res) =>
      method === "tools/call" && res.writeHead(200, { "content-type": "application/json" }).end(body),
  );

  const reply = await agent.call("tracker__get_issue", { key: "A" });

  expect([refusalCode(reply), textOf(reply)]).toEqual(["outcome_unknown", expect.stringContaining(HINT)]);
});

test("the text loses the URL parameters that the template drops from results", () => {
  const { refusal } = withErrorText(
    { outcome: "failed", refusal: { code: "upstream_refused", message: "Refused." } },
    { kind: "rpc-error", code: 1, text: "Could not fetch https://raw.example/a?token=ABC&ref=main" },
    { reviewed: { accept: ["text"] }, dropUrlParameters: ["token"] },
  );
  expect(refusal.message).toContain("https://raw.example/a?ref=main");
});

test.each([
  ["under the strict profile", { strict: true }],
  ["for a tool that lists providers", { listing: {} }],
  ["for a tool whose Review accepts no text", { reviewed: { accept: ["image"] } }],
])("the text is withheld %s", (_, rules) => {
  const verdict = { outcome: "failed", refusal: { code: "upstream_refused", message: "Refused." } };
  const add = (more) =>
    withErrorText(
      verdict,
      { kind: "rpc-error", code: 1, text: HINT },
      { reviewed: { accept: ["text"] }, ...more },
    );

  expect(add({}).refusal.message).toContain(HINT);
  expect(add(rules)).toEqual(verdict);
});

test("a receipt names the limit to raise, and the model is not told to raise it", async () => {
  const limits = { silenceTime: "1s", resultBytes: 100 };
  const { world, tracker, agent } = await governedTracker({ connector: { limits } });

  await agent.call("tracker__get_issue", { key: "A".repeat(200) });
  tracker.intercept(({ method }) => method === "tools/call");
  const silent = await agent.call("tracker__get_issue", { key: "A" });

  expect(textOf(silent)).not.toContain("raise");
  expect((await world.receipts()).map(({ cause }) => cause)).toEqual([
    expect.stringContaining("raise `limits.resultBytes` in the Connector"),
    expect.stringMatching(/silent for 1 s.*raise `limits\.silenceTime`.*over 30 s.*`limits\.callTime`/),
  ]);
});
