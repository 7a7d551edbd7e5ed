import fc from "fast-check";
import { expect, test } from "vitest";
import { createReplay } from "../../../src/core/plan/replay.ts";
import { assumedSnapshot } from "../../../src/core/policy/assumed.ts";
import { explain } from "../../../src/core/policy/explain.ts";
import { mayUseProvider } from "../../../src/core/policy/providers.ts";
import { compiled, compileFiles } from "../../support/compiled.ts";
import { policyTest, toFiles } from "../../support/manifests.ts";
import { fronting } from "../../support/open-connector.ts";
import { planned } from "../plan/planned.ts";
import { ana, NOW, outcome } from "./world.ts";

const PROVIDERS = { hackernews: {}, googledrive: {}, slack: { groups: ["support", "leads"] } };
const sam = { subject: "sam", groups: ["support"] };
const root = { subject: "root", groups: [], admin: true };

const snapshotOf = (providers, ...rest) =>
  assumedSnapshot(compiled(...fronting({ providers }, ...rest)).policy);
const question = (caller, actionId, tool = "execute_action") => ({
  caller,
  connector: "apps",
  tool,
  arguments: { actionId },
});

test.for(["execute_action", "get_action_guide"])(
  "%s is gated by the provider before the first dot",
  (tool) => {
    const snapshot = snapshotOf(PROVIDERS);
    const outcomes = (actionId) =>
      [ana, sam, root].map((caller) => outcome(snapshot, question(caller, actionId, tool)));

    expect(outcomes("hackernews.get_item")).toEqual(["allowed", "allowed", "allowed"]);
    expect(outcomes("googledrive.changes.getStartPageToken")).toEqual(["allowed", "allowed", "allowed"]);
    expect(outcomes("slack.post_message")).toEqual(["provider_denied", "allowed", "allowed"]);
    expect(outcomes("slack.hackernews.get_item")).toEqual(["provider_denied", "allowed", "allowed"]);
    for (const unlisted of [
      "github.get",
      "Slack.post",
      " slack.post",
      ".slack",
      "",
      "constructor.x",
      "__proto__.x",
    ])
      expect(outcomes(unlisted), unlisted).toEqual(Array(3).fill("provider_denied"));
    expect(outcome(snapshotOf(undefined), question(root, "hackernews.get_item", tool))).toBe(
      "provider_denied",
    );
  },
);

test("an administrator still needs a Grant, and explain and Tests say what the gate says", () => {
  const slack = (caller) => question(caller, "slack.post_message");
  expect(outcome(snapshotOf(PROVIDERS, { groups: ["support"] }), slack(root))).toBe("not_granted");

  const snapshot = snapshotOf(PROVIDERS);
  expect(explain(snapshot, slack(ana))).toMatchObject({
    code: "provider_denied",
    message: 'The provider "slack" needs one of the groups "leads", "support".',
  });
  expect(explain(snapshot, slack(root)).message).toContain("an administrator passes");
  expect(explain(snapshot, question(ana, "github.x")).message).toContain(
    'does not list the provider "github"',
  );

  const { caller: _caller, ...call } = slack(ana);
  const checked = (spec) =>
    compileFiles(
      toFiles(...fronting({ providers: PROVIDERS }), policyTest("gate", { caller: ana, ...spec })),
    );
  expect(checked({ deny: [call] }).diagnostics).toEqual([]);
  expect(checked({ allow: [call] }).diagnostics[0].message).toContain("refused as provider_denied");
});

test("a run is never an administrator, and has no provider that its start or its parent lacks", () => {
  const project = {
    apiVersion: "toolgrant/v1",
    kind: "Project",
    metadata: { name: "desk" },
    spec: {
      repositories: { api: { url: "https://github.com/acme/api" } },
      roles: { agent: { capabilities: ["external_mcp"] } },
    },
  };
  const policyOf = (providers) => compiled(...fronting({ providers }, { project: "desk" }), project).policy;
  const asRun = (caller, parent) => ({
    ...caller,
    run: { id: "1", project: "desk", role: "agent", stage: "s", parent },
  });
  const now = assumedSnapshot(policyOf(PROVIDERS));
  const decided = (snapshot, caller) => [
    outcome(snapshot, question(caller, "slack.post_message")),
    mayUseProvider(snapshot, "apps", "slack", caller),
  ];

  expect(decided(now, asRun(sam))).toEqual(["allowed", true]);
  expect(decided(now, asRun(root))).toEqual(["provider_denied", false]);
  expect(decided(now, asRun(sam, asRun(ana)))).toEqual(["provider_denied", false]);
  expect(decided({ ...now, frozen: policyOf({ hackernews: {} }) }, asRun(sam))).toEqual([
    "provider_denied",
    false,
  ]);
});

test.for([
  [undefined, {}, "widens", ["adds provider slack for all who have the tool"]],
  [{ groups: ["a"] }, undefined, "narrows", ["removes provider slack from groups a"]],
  [{}, { groups: ["a"] }, "narrows", ["restricts provider slack to groups a"]],
  [{ groups: ["a"] }, {}, "widens", ["opens provider slack to all who have the tool"]],
  [
    { groups: ["a", "b"] },
    { groups: ["b", "c"] },
    "mixed",
    ["opens provider slack to groups c", "closes provider slack to groups a"],
  ],
])("a plan from %j to %j %s", ([was, now, access, connectorChanges]) => {
  const side = (slack) => fronting({ providers: { hackernews: {}, ...(slack && { slack }) } });
  const plan = planned(side(was), side(now));
  expect(plan.changes).toMatchObject([{ kind: "Connector", access }]);
  expect(plan.access).toContainEqual(
    expect.objectContaining({ tool: "execute_action", access, connectorChanges }),
  );
});

test("whoever gains a gated tool is shown with its providers", () => {
  const { access } = planned([], fronting({ providers: PROVIDERS }));
  const rulesOf = (name) => access.find(({ tool }) => tool === name).after.rules;
  expect(rulesOf("execute_action")).toContain(
    "providers googledrive, hackernews, slack (groups leads, support)",
  );
  expect(rulesOf("list_apps")).toEqual([]);
});

test("a plan's class, and replay of what a receipt keeps, agree with the gate", () => {
  const entry = fc.oneof(
    fc.constant({}),
    fc.subarray(["payments", "support"], { minLength: 1 }).map((groups) => ({ groups })),
  );
  const providers = fc.dictionary(fc.constantFrom("slack", "github"), entry);
  const property = fc.property(providers, providers, (was, now) => {
    const [before, after] = [snapshotOf(was), snapshotOf(now)];
    const replay = createReplay(before, after, NOW);
    const flips = { allowed: 0, refused: 0, unknown: 0 };
    for (const asked of [ana, sam, root].flatMap((caller) =>
      ["slack.x", "github.x"].map((id) => question(caller, id)),
    )) {
      const [then, later] = [outcome(before, asked), outcome(after, asked)];
      if (then !== later) flips[later === "allowed" ? "allowed" : "refused"]++;
      const refusal = then === "allowed" ? undefined : then;
      replay.add({ ...asked, whole: false, argumentNames: ["actionId", "input"], refusal, times: 1 });
    }
    expect(replay.result()).toMatchObject(flips);
    const access = planned(fronting({ providers: was }), fronting({ providers: now })).changes[0]?.access;
    if (flips.allowed > 0) expect(["widens", "mixed"]).toContain(access);
    if (flips.refused > 0) expect(["narrows", "mixed"]).toContain(access);
  });
  fc.assert(property, { seed: 5, numRuns: 30 });
});
