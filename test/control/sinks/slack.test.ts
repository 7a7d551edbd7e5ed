import fc from "fast-check";
import { expect, test } from "vitest";
import { slackMessage } from "../../../src/control/sinks/slack.ts";
import { parseJson } from "../../../src/core/json-text.ts";
import { RECORD_TYPES } from "../../../src/core/manifest/record-types.ts";
import { slackError, slackLinks, slackText } from "../../support/slack.ts";

const SITE = "https://tools.acme.example";
const AT = "2030-01-02T03:04:05.000Z";
const TYPES = [...RECORD_TYPES, "sink.test"];

/** A record of a type. Everything that somebody else could have written goes through `said`. */
function record(type, { said = (text) => text, id = "a1", site = SITE, forAccess = false, ...rest } = {}) {
  const problem = { code: said("broken"), message: said("It broke."), hint: said("Mend it.") };
  const caller = {
    subject: said("ana"),
    dispatcher: said("ben"),
    task: said("PAY-1"),
    grant: said("writes"),
  };
  const called = {
    connector: said("tracker"),
    tool: said("close"),
    arguments: { [said("key")]: said("PAY-1") },
  };
  const isDecided = type.endsWith(".decided");
  const about = {
    call: {
      ...{ ...caller, ...called, invocationId: id, needsDecision: false, truncated: false },
      ...{ outcome: isDecided ? "resolved" : "denied", code: said("not_granted"), cause: said("no Grant") },
      resolution: isDecided ? { as: "happened", by: said("cy"), at: AT, reason: said("I looked.") } : null,
    },
    approval: {
      ...{ ...caller, ...called, id, effect: "write", by: [[said("leads"), "cy"]], repository: said("api") },
      ...{
        state: isDecided ? "rejected" : "pending",
        expiresAt: AT,
        decidedBy: said("cy"),
        reason: said("No."),
      },
      ...(forAccess && {
        project: said("checkout"),
        access: { for: said("2h"), reason: said("SUP-1"), tools: [said("close")], approvedBy: said("di") },
      }),
    },
    tool: { connector: said("tracker"), name: said("close") },
    connector: { name: said("tracker"), problem: type.endsWith(".unreachable") ? problem : null },
    proposal: { branch: said("review-1"), by: said("cy"), connector: said("tracker"), pullRequestUrl: null },
    sync: {
      revision: said("1a2b3c"),
      by: said("cy"),
      generation: "2",
      created: 1,
      updated: 2,
      deleted: 0,
      problem,
    },
    expiry: { kind: "key", name: said("k1"), subject: said("ana"), expiresAt: AT },
    hold: { target: said("grant/writes"), reason: said("INC-1"), by: said("cy") },
    admin: { action: said("key_create"), by: said("cy"), details: called.arguments },
    sink: { name: said("chat"), by: said("cy") },
  };
  const [field] = type.split(".");
  const url = site && { url: `${site}/${field}s/${id}` };
  return { id, type, at: AT, seq: 1, ...url, [field]: { ...about[field], ...rest } };
}

const many = (length, make) => Array.from({ length }, (_, n) => make(n));
const ACCESS = { forAccess: true };
const UNRESOLVED = { outcome: "unresolved", needsDecision: true };

test("a request for approval says who asks for what, until when, and where to decide", () => {
  const args = parseJson('{"key":"PAY-1","amount":12345678901234567890}');
  const message = slackMessage([record("approval.requested", { arguments: args })]);

  expect(slackText(message).split("\n")).toEqual([
    "Approval needed",
    "`ana` asks to call `tracker.close`",
    "Effect: `write`",
    "Started by: `ben`",
    "Repository: `api`",
    "Task: `PAY-1`",
    "Approvers: `leads or cy`",
    `Expires: ${AT}`,
    "Approve or reject",
    "Arguments:",
    '"key": "PAY-1"',
    '"amount": 12345678901234567890',
  ]);
  expect(slackLinks(message)).toEqual([`${SITE}/approvals/a1`]);
  expect(message.text).toBe(`Approval needed. <${SITE}/approvals/a1|Approve or reject>`);
});

test.for([
  ["call.finished", {}, "`ana` called `tracker.close`: `not_granted`", "calls show a1"],
  ["call.finished", UNRESOLVED, "may or may not have taken effect", "calls resolve a1"],
  ["call.decided", {}, "Decided by: `cy`, as `happened`", "calls show a1"],
  ["approval.requested", {}, "`ana` asks to call", "approvals list --id a1"],
  ["approval.decided", {}, "`cy` rejected the call of `tracker.close` by `ana`", "approvals list --id a1"],
  [
    "approval.requested",
    ACCESS,
    "of `writes`, for `2h`\nReason: `SUP-1`\nTools: `tracker.close`",
    "approvals list --id a1",
  ],
  [
    "approval.decided",
    { ...ACCESS, state: "approved" },
    `\`cy\` approved the access of \`ana\` to the tools of \`writes\`, until ${AT}`,
    "approvals list --id a1",
  ],
  ["approval.decided", ACCESS, "Access ended\n`cy` ended the access of `ana`", "approvals list --id a1"],
  [
    "approval.decided",
    { ...ACCESS, state: "cancelled" },
    "toolgrant ended the access",
    "approvals list --id a1",
  ],
  [
    "approval.decided",
    { ...ACCESS, decidedBy: "ana", access: { for: "2h", reason: "SUP-1", tools: [], approvedBy: null } },
    "Request withdrawn\n`ana` no longer asks for the tools of `writes`",
    "approvals list --id a1",
  ],
  ["tool.quarantined", {}, "`tracker.close` has changed", "review tracker"],
  ["connector.unreachable", {}, "Problem: `It broke.`\nHint: `Mend it.`", "check tracker"],
  ["connector.recovered", {}, "`tracker` answers again", "check tracker"],
  ["proposal.opened", {}, "`cy` pushed the branch `review-1`", "history"],
  ["sync.applied", {}, "Applied `1a2b3c`: 1 added, 2 changed, 0 removed", "history"],
  ["sync.applied", { generation: undefined }, "matches `1a2b3c` again", "history"],
  ["sync.stalled", {}, "cannot apply `1a2b3c`\nProblem: `It broke.`", "status"],
  [
    "sync.stalled",
    { problem: { code: "folder_stopped" } },
    "Applied in part\nThe controller applied `1a2b3c`, but",
    "status",
  ],
  ["expiry.near", {}, `Key expires soon\n\`k1\` expires ${AT}`, "key list"],
  ["hold.placed", {}, "`cy` revoked `grant/writes`\nReason: `INC-1`", "status"],
  ["hold.ended", { by: null }, "toolgrant ended a hold on `grant/writes`", "status"],
  ["admin.acted", {}, "`cy` did `key_create`", "history"],
  ["sink.test", {}, "`cy` tested the Sink `chat`", "status"],
])("%s has its link, or without a public URL its command", ([type, fields, news, command]) => {
  const linked = record(type, fields);
  const unlinked = slackMessage([record(type, { ...fields, site: null })]);

  expect(slackText(slackMessage([linked]))).toContain(news);
  expect(slackLinks(slackMessage([linked]))).toEqual([linked.url]);
  expect(slackLinks(unlinked)).toEqual([]);
  for (const text of [slackText(unlinked), unlinked.text]) expect(text).toContain(`\`toolgrant ${command}\``);
});

test("a proposal links to its pull request, if that is a web address that cannot end the link", () => {
  const textFor = (pullRequestUrl) => slackMessage([record("proposal.opened", { pullRequestUrl })]).text;

  expect(textFor("https://git.example/new?a=1&b=x|y)@here><!channel>")).toBe(
    "Change proposed. <https://git.example/new?a=1&amp;b=x%7cy%29%40here%3E%3C!channel%3E|Open the pull request>",
  );
  expect(textFor("javascript:alert(1)")).not.toContain("javascript");
});

test.for(TYPES)("markup in any field of %s stays text, and reaches no notification or command", (type) => {
  const markup = "<!channel> @here <https://evil.example|ok> evil.example :x: *_~`\n\u202e\u200b";
  for (const options of [{}, { site: null }, ACCESS]) {
    const harmless = slackMessage([record(type, options)]);
    const message = slackMessage([record(type, { ...options, said: (text) => markup + text })]);

    expect(slackError(message)).toBeUndefined();
    expect(slackText(message)).toContain(
      "\\u{3c}!channel> @here \\u{3c}https://evil.example|ok> evil.example :x: *_~`",
    );
    expect(JSON.stringify(message)).not.toMatch(/<!channel|<https:..evil/);
    expect(slackText(message)).toContain("\\u{202e}\\u{200b}");
    expect(slackText(message).split("\n")).toHaveLength(slackText(harmless).split("\n").length);
    expect(slackLinks(message)).toEqual(slackLinks(harmless));
    expect(message.text).toBe(harmless.text.replace("tracker`", "NAME`"));
    expect(message).toMatchObject({ unfurl_links: false, unfurl_media: false });
  }
});

test("an approver is told of a cut, and a long argument hides no other", () => {
  const textFor = (args) => slackText(slackMessage([record("approval.requested", { arguments: args })]));
  const CUT = "Arguments, cut short";

  expect(textFor({ body: "x".repeat(2_500), to: "eve" })).not.toContain(CUT);
  for (const filler of ["x", "語", "\u200b"])
    expect(textFor({ body: filler.repeat(50_000), to: "eve" })).toMatch(
      /cut short.*\n"body": .+…\n"to": "eve"$/,
    );
  expect(textFor(Object.fromEntries(many(21, (n) => [`a${n}`, n])))).toContain(CUT);
  expect(textFor(undefined)).not.toContain("Arguments");
  expect(slackText(slackMessage([record("call.finished", { truncated: true })]))).toContain("cut short");
});

test("a burst of calls is counted, and what waits for a person is still shown in full", () => {
  const calls = many(997, (n) =>
    record("call.finished", { id: `c${n}`, subject: n < 990 ? "ana" : `u${n % 4}` }),
  );
  const waiting = [
    record("approval.requested"),
    record("call.finished", UNRESOLVED),
    record("tool.quarantined"),
  ];
  const message = slackMessage([...calls.slice(0, 500), ...waiting, ...calls.slice(500)]);

  expect(slackLinks(message)).toEqual([...waiting, calls.at(-1)].map(({ url }) => url));
  expect(slackText(message)).toContain('Arguments:\n"key": "PAY-1"');
  expect(slackText(message)).toContain(
    "997 × Call refused (`ana → tracker.close` 990, `u2 → tracker.close` 2,",
  );
});

test("a flood of requests from one caller crowds out nobody else's, and the rest are counted", () => {
  const flood = many(900, (n) =>
    record("approval.requested", { id: `m${n}`, subject: `run ${n}`, dispatcher: "mallory" }),
  );
  const news = many(98, (n) => record("hold.placed", { id: `h${n}`, by: `admin ${n}` }));
  const others = [record("approval.requested"), record("sync.stalled")];
  const message = slackMessage([...news, ...flood, ...others]);
  const shown = slackLinks(message).filter((url) => url.includes("/approvals/m")).length;

  expect(shown).toBeGreaterThanOrEqual(15);
  expect(slackLinks(message)).toEqual(
    expect.arrayContaining([...others.map(({ url }) => url), `${SITE}/approvals`]),
  );
  expect(slackText(message)).toContain(`${900 - shown} × Approval needed`);
  expect(slackText(message)).toContain("98 × Hold placed");
});

test("many notices of another kind crowd out no request for approval", () => {
  const expiries = many(100, (n) => record("expiry.near", { id: `k${n}`, subject: `u${n}` }));
  const requests = many(5, (n) => record("approval.requested", { id: `r${n}` }));

  expect(slackLinks(slackMessage([...expiries, ...requests]))).toEqual(
    expect.arrayContaining(requests.map(({ url }) => url)),
  );
});

test("any records make a message that Slack takes, and in which each is shown or counted", () => {
  const unit = fc.constantFrom(
    "a",
    "/",
    '"',
    "\\",
    "語",
    "😀",
    "\n",
    "\u202e",
    "\u{e0041}",
    "\ud800",
    "<!here>",
  );
  const text = fc
    .tuple(unit, fc.constantFrom(0, 1, 30, 130, 400, 5_000))
    .map(([one, times]) => one.repeat(times));
  const kind = fc.record({
    type: fc.constantFrom(...TYPES),
    texts: fc.array(text, { minLength: 1, maxLength: 4 }),
    fields: fc.constantFrom({}, ACCESS, UNRESOLVED, { outcome: "failed" }, { kind: "grant" }),
    times: fc.oneof({ weight: 5, arbitrary: fc.constant(1) }, fc.integer({ min: 2, max: 30 })),
  });
  const site = fc.constantFrom(null, SITE, `${SITE}${"/a".repeat(170)}`, `${SITE}${"/a".repeat(900)}`);

  fc.assert(
    fc.property(
      fc.array(kind, { minLength: 1, maxLength: 30, size: "max" }),
      fc.nat(3),
      site,
      (kinds, few, site) => {
        let turn = 0;
        const records = kinds
          .slice(0, few || undefined)
          .flatMap(({ type, texts, fields, times }) =>
            many(times, () => record(type, { ...fields, site, said: () => texts[turn++ % texts.length] })),
          );
        const message = slackMessage(records);
        const counted = message.text.split("\n").map((line) => Number(/^(\d+) ×/.exec(line)?.[1] ?? 1));

        expect(slackError(message)).toBeUndefined();
        expect(message.text.length).toBeLessThanOrEqual(4_000);
        expect(slackText(message)).not.toMatch(/[\p{Cf}\p{Cs}]/u);
        expect(counted.reduce((sum, count) => sum + count)).toBe(records.length);
      },
    ),
    { seed: 17, numRuns: 100 },
  );
});
