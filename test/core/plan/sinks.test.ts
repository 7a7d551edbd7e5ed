import { Value } from "typebox/value";
import { expect, test } from "vitest";
import { PlanSchema } from "../../../src/core/plan/plan-format.ts";
import { planMarkdown } from "../../../src/core/plan/views/plan-markdown.ts";
import { noticeWords } from "../../../src/core/plan/views/plan-words.ts";
import { plainText } from "../../../src/core/plan/views/terminal.ts";
import { connector, grant, issuer, review, sink } from "../../support/manifests.ts";
import { planned } from "./planned.ts";

const siem = (spec) => sink("siem", spec);
const bearer = (env) => ({ auth: { type: "bearer", secret: { env } } });
const hook = (env) => ({ urlSecret: { env }, origin: "https://siem.acme.example" });
const where = (fields) => ({ where: fields });

function noticesOf(plan) {
  expect([...Value.Errors(PlanSchema, plan)]).toEqual([]);
  return plan.notices.map((notice) => plainText(noticeWords(notice)));
}

test("a new Sink widens, and is called out with what it will receive", () => {
  const narrow = siem({
    events: ["call.*", "hold.placed"],
    where: { connectors: ["tracker"], outcomes: ["denied", "failed"] },
    include: ["arguments"],
  });
  const plan = planned([connector()], [connector(), narrow, sink("all")]);

  expect(plan).toMatchObject({ access: [], changes: [{ access: "widens" }, { access: "widens" }] });
  expect(noticesOf(plan)).toEqual([
    "The new Sink/all at https://siem.acme.example will receive records of every event, without arguments or results.",
    "The new Sink/siem at https://siem.acme.example will receive records of call.*, hold.placed, only for the connectors tracker, only for the outcomes denied, failed, with arguments.",
  ]);
});

test("a removed Sink narrows, is called out, and counts for the prune guard", () => {
  const plan = planned([siem()], []);
  expect(plan.changes).toMatchObject([{ action: "delete", access: "narrows" }]);
  expect(plan.notices).toMatchObject([{ type: "prune_guard" }, { type: "sink_removed", sink: "siem" }]);
  expect(noticesOf(plan)[1]).toContain("https://siem.acme.example gets no more records");
});

test.each([
  [{ events: ["call.finished"] }, { events: ["call.*"] }, '"call.decided"', '"call.decided"'],
  [{}, { include: ["arguments", "results"] }, "arguments and results", "arguments and results"],
  [where({ connectors: ["a"] }), where({ connectors: ["a", "b"] }), 'connectors "b"', 'connectors "b"'],
  [where({ outcomes: ["denied"] }), {}, "for all outcomes", 'only records for the outcomes "denied"'],
  [where({ approvers: ["leads"] }), {}, "for all approvers", 'only records for the approvers "leads"'],
  [{ format: "slack" }, {}, "receives whole records", "receives summaries"],
])("from %j to %j widens, the way back narrows, and both are called out", (less, more, gain, loss) => {
  const [wider, narrower] = [planned([siem(less)], [siem(more)]), planned([siem(more)], [siem(less)])];
  expect([wider, narrower].map(({ changes }) => changes[0].access)).toEqual(["widens", "narrows"]);
  expect(noticesOf(wider)).toEqual([expect.stringContaining(gain)]);
  expect(noticesOf(narrower)).toEqual([expect.stringContaining(loss)]);
});

test.each([
  [
    {},
    { url: "https://other.example/ingest" },
    "widens",
    'at https://other.example moves there from "https://siem',
  ],
  [{}, { url: "https://siem.acme.example/other" }, "widens", "another account or channel"],
  [hook("A"), hook("B"), "widens", "another account or channel"],
  [bearer("A"), bearer("B"), "widens", "another account or channel"],
  [{ signWith: { env: "A" } }, {}, "mixed", "is no longer signed"],
  [{ events: ["hold.placed"] }, { events: ["sync.stalled"] }, "mixed", '; no longer receives "hold.placed"'],
  [{}, { signWith: { env: "A" } }, "neutral", undefined],
  [{ events: ["hold.*"] }, { events: ["hold.placed", "hold.ended"] }, "neutral", undefined],
])("from %j to %j is %s", (before, after, access, words) => {
  const plan = planned([siem(before)], [siem(after)]);
  expect(plan.changes).toMatchObject([{ access }]);
  expect(noticesOf(plan).filter((text) => text.startsWith("Sink/"))).toEqual(
    words ? [expect.stringContaining(words)] : [],
  );
});

test.each([
  [bearer("TRACKER"), "variable"],
  [hook("TRACKER"), "variable"],
  [{ signWith: { env: "TRACKER" } }, "signatures made with variable"],
])("a Connector's secret in a Sink's %j is called out, until it is applied", (spec, what) => {
  const tracker = connector("tracker", bearer("TRACKER"));
  expect(noticesOf(planned([tracker, siem()], [tracker, siem(spec)]))[0]).toBe(
    `A credential goes to a new host: Sink/siem sends ${what} TOOLGRANT_SECRET_TRACKER to https://siem.acme.example. So far it goes to https://mcp.tracker.example.`,
  );
  const later = planned([tracker, siem(spec)], [tracker, siem({ ...spec, format: "slack" })]);
  expect(later.notices).toMatchObject([{ type: "sink_change" }]);
});

test.each([bearer("SIEM"), hook("SIEM"), { signWith: { env: "SIEM" } }])(
  "the secret of a Sink's %j is called out when a Connector or an Issuer takes it",
  (spec) => {
    const takers = [
      connector("tracker", bearer("SIEM")),
      issuer("corp", { clientId: "c", clientSecret: { env: "SIEM" } }),
    ];
    const knownOrigin = "https://siem.acme.example";
    expect(planned([siem(spec)], [siem(spec), ...takers]).notices).toMatchObject([
      { type: "callers_change" },
      { type: "issuer_secret_to_new_host", knownOrigin },
      { type: "credential_to_new_host", knownOrigin },
    ]);
  },
);

test("a host that only gets signatures is a new host for the key itself", () => {
  const signed = siem({ signWith: { env: "KEY" } });
  expect(planned([signed], [signed, sink("other", bearer("KEY"))]).notices).toMatchObject([
    { type: "sink_secret_to_new_host", sink: "other" },
    { type: "sink_added" },
  ]);
});

test("a Connector's record changes nobody's access, and names the Sinks that it reaches", () => {
  const include = ["arguments", "results"];
  const company = (record) => [
    connector("tracker", { record }),
    review(),
    grant(),
    siem({ include: ["results"] }),
    sink("elsewhere", { include, where: { connectors: ["billing"] } }),
    sink("no-calls", { include, events: ["approval.*"] }),
  ];
  const [more, less] = [planned(company(), company(include)), planned(company(["results"]), company([]))];

  expect(more).toMatchObject({ access: [], changes: [{ kind: "Connector", access: "widens" }] });
  expect(noticesOf(more)).toEqual([
    "Connector/tracker starts keeping the arguments of its read tools in receipts.",
    "Connector/tracker starts keeping its results in receipts. Sink/siem will receive them.",
  ]);
  expect(less).toMatchObject({ access: [], changes: [{ access: "narrows" }] });
  expect(noticesOf(less)).toEqual([
    "Connector/tracker stops keeping its results in receipts. Sink/siem will no longer receive them.",
  ]);
  expect(planned(company(), company([])).changes).toEqual([]);
});

test("in Markdown, an approver's name stays text", () => {
  const named = (name) => [siem(where({ approvers: [name] }))];
  for (const live of [[], named("leads")]) {
    const notices = planMarkdown(planned(live, named('@acme/all"[x](y)'))).split("###")[1];
    expect(notices).toContain("@acme/all");
    expect(notices.replace(/`[^`]*`/g, "")).not.toMatch(/@|\[x\]|https:/);
  }
});
