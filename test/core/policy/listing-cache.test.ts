import fc from "fast-check";
import { expect, test } from "vitest";
import { assumedCaller, assumedSnapshot } from "../../../src/core/policy/assumed.ts";
import { buildPolicy } from "../../../src/core/policy/build.ts";
import { createListingCache } from "../../../src/core/policy/listing-cache.ts";
import { searchTools } from "../../../src/core/policy/search.ts";
import { compiled } from "../../support/compiled.ts";
import {
  connector,
  grant,
  issuer,
  project,
  review,
  reviewed,
  TRACKER_TOOLS,
} from "../../support/manifests.ts";
import { fronting } from "../../support/open-connector.ts";
import { listTools } from "./reference-listing.ts";
import { NOW, tracker } from "./world.ts";

function finish(steps) {
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}

const manifestsOf = (...written) => compiled(...written).objects.map(({ manifest }) => manifest);
const CAPABLE = { capabilities: ["external_mcp"] };
const checkout = (spec) =>
  project("checkout", { roles: { implementer: CAPABLE, reviewer: CAPABLE }, ...spec });
const RUNS = { project: "checkout" };
const EXPIRY = "2027-01-16T00:00:00Z";
const keyRule = (key) => ({ arguments: { key } });

/** Manifests that may each be there or not. As in a broker, one that stays is the same object in every Policy. */
const GRANTS = manifestsOf(
  connector(),
  review(),
  connector("wiki"),
  review("wiki"),
  checkout(),
  issuer("corp", { claims: ["team"] }),
  ...[
    { to: { groups: ["pay"] }, tools: ["get_issue", "list_comments"] },
    { to: { groups: ["ops"] }, ...keyRule({ oneOf: ["OPS-1", "OPS-2"] }), expires: EXPIRY },
    { to: { everyone: true }, tools: ["create_issue"], ...keyRule({ equals: "${subject}" }) },
    {
      to: { subjects: ["ana"] },
      review: "wiki",
      ...keyRule({ oneOf: ["ana", "bob"], glob: ["${subject}"] }),
    },
    { to: { subjects: ["ana", "bob"], groups: ["pay"] }, review: "wiki", tools: ["list_comments"] },
    {
      to: { everyone: true },
      review: "wiki",
      tools: ["create_issue"],
      ...keyRule({ equals: "${claims.team}" }),
    },
    { to: RUNS, tools: ["list_comments"], ...keyRule({ oneOf: ["all", "${claims.team}"] }) },
    { to: RUNS, ...keyRule({ equals: "${repository.name}" }) },
    { to: { ...RUNS, roles: ["reviewer"] }, tools: ["get_issue", "list_comments"], expires: EXPIRY },
    { to: { ...RUNS, repository: "libs" }, tools: ["create_issue"], ...keyRule({ equals: "${subject}" }) },
    { to: { ...RUNS, groups: ["pay"] }, review: "wiki" },
    { to: { ...RUNS, stages: ["build"] }, review: "wiki", tools: ["get_issue", "create_issue"] },
    {
      to: { groups: ["ops"] },
      tools: ["get_issue", "create_issue"],
      onRequest: { by: ["leads"], for: "1h" },
    },
    { to: RUNS, tools: ["create_issue"], onRequest: { by: ["leads"], for: "1h" } },
  ].map((spec, index) => grant(`g${index}`, spec)),
).filter(({ kind }) => kind === "Grant");
const describedAnew = {
  ...TRACKER_TOOLS,
  get_issue: { ...TRACKER_TOOLS.get_issue, description: "Read it." },
};
const takingWikiName = reviewed({ get_issue: TRACKER_TOOLS.get_issue }, { as: "wiki__get_issue" });
const TRACKERS = [
  manifestsOf(connector(), review()),
  manifestsOf(connector(), review("tracker", { tools: reviewed(describedAnew) })),
  manifestsOf(connector("tracker", { enabled: false }), review()),
  manifestsOf(connector(), review("tracker", { tools: { ...reviewed(TRACKER_TOOLS), ...takingWikiName } })),
];
const WIKI = manifestsOf(connector("wiki"), review("wiki"));
const PROJECTS = [
  manifestsOf(checkout()),
  manifestsOf(checkout({ repositories: { api: { url: "https://github.com/acme/checkout-api" } } })),
  manifestsOf(checkout({ roles: { implementer: CAPABLE, reviewer: {} } })),
];
const APPS = [{ slack: {} }, { slack: { groups: ["ops"] } }].map((providers) =>
  manifestsOf(...fronting({ providers })),
);
const ISSUERS = [["team"], []].map((claims) => manifestsOf(issuer("corp", { claims })));

const usuallyFirst = (values) => fc.constantFrom(values[0], values[0], ...values);
const policy = fc
  .tuple(...[TRACKERS, PROJECTS, APPS, ISSUERS].map(usuallyFirst), fc.subarray(GRANTS, { minLength: 6 }))
  .map((parts) => buildPolicy([...WIKI, ...parts.flat()]));
const REORDERED = { inputSchema: { properties: { limit: {}, title: {}, key: {} } } };
const HOLDS = [
  ...GRANTS.map(({ metadata }) => `grant/${metadata.name}`),
  ...["subject/bob", "issuer/corp", "run/parent", "run/campaign", "connector/wiki"],
  ...["tool/tracker/get_issue", "credential/tracker@old"],
];
const snapshot = fc
  .record({
    policy,
    frozen: policy,
    holds: fc.subarray(HOLDS, { maxLength: 2 }),
    quarantined: fc.constantFrom(undefined, "list_comments"),
    discovered: fc.constantFrom(undefined, REORDERED),
    revision: fc.constantFrom("old", "new"),
  })
  .map(({ policy, frozen, holds, quarantined, discovered, revision }) => {
    const live = {
      policy,
      holds: new Set(holds),
      toolStatus: ({ name }) => (name === quarantined ? "quarantined" : "confirmed"),
      discoveredDefinition: () => discovered,
      credentialRevision: () => revision,
    };
    return { live, ofRuns: { ...live, frozen } };
  });

const groups = fc.subarray(["pay", "ops"]);
const person = fc.oneof(
  fc.record({ subject: fc.constantFrom("ana", "bob"), groups }),
  fc.record({
    subject: fc.constant("corp:eve"),
    groups,
    claims: fc.constantFrom({}, { team: "a" }, { team: "b" }),
  }),
);
const CALLERS_POLICY = buildPolicy([...PROJECTS[0], ...ISSUERS[0]]);
const run = fc
  .record({
    project: fc.constant("checkout"),
    repository: fc.constantFrom("api", "acme/lib-a", "acme/lib-b"),
    role: fc.constantFrom("implementer", "reviewer"),
    stage: fc.constantFrom("build", "test"),
  })
  .chain((scope) => person.map((who) => assumedCaller(CALLERS_POLICY, { ...who, ...scope })));
const child = fc.tuple(run, run, fc.constantFrom(undefined, "campaign")).map(([own, parent, campaign]) => ({
  ...own,
  run: { ...own.run, campaign, parent: { ...parent, run: { ...parent.run, id: "parent" } } },
}));
const asker = fc.record({
  caller: fc.oneof(
    person.map((who) => assumedCaller(CALLERS_POLICY, who)),
    run,
    child,
  ),
  connector: usuallyFirst([undefined, "tracker", "wiki"]),
});

test("a shared listing is always the one that is decided afresh, and its digest changes exactly when it does", () => {
  const cache = createListingCache();
  const textOfDigest = new Map();
  const digestOfText = new Map();
  const history = fc.array(snapshot, { minLength: 3, maxLength: 3 });
  fc.assert(
    fc.property(history, fc.array(asker, { minLength: 12, maxLength: 12 }), (snapshots, askers) => {
      for (const { caller, connector } of askers) {
        let previous;
        for (const { live, ofRuns } of snapshots) {
          const state = caller.run ? ofRuns : live;
          for (const at of [NOW, Date.parse(EXPIRY)]) {
            const question = { caller, connector, at };
            const text = JSON.stringify(listTools(state, caller, connector, at));
            // Somebody else has begun the same listing, and is waiting for a time slice.
            const begun = cache.tools(state, question);
            const first = begun.next();
            const shared = [finish(cache.tools(state, question)), first.done ? first.value : finish(begun)];
            for (const tools of shared)
              expect(JSON.stringify(tools.map(({ definition }) => definition))).toBe(text);

            const next = finish(cache.digest(state, question, previous));
            expect(textOfDigest.get(next.digest) ?? text).toBe(text);
            expect(digestOfText.get(text) ?? next.digest).toBe(next.digest);
            if (at !== NOW && at < previous.expiresAt) expect(next.digest).toBe(previous.digest);
            textOfDigest.set(next.digest, text);
            digestOfText.set(text, next.digest);
            previous = next;
          }
        }
      }
    }),
    { seed: 5, numRuns: 120 },
  );
  expect(digestOfText.size).toBeGreaterThan(200);
});

/** The generators yield once for each tool that they decide or digest. */
const workOf = (steps) => [...steps].length;
const asking = (subject) => ({ caller: { subject, groups: ["payments"] }, connector: undefined, at: NOW });

test("subjects whom the same Grants reach share one listing, which outlasts changes that do not affect it", () => {
  const manifests = manifestsOf(
    connector(),
    review(),
    grant(),
    grant("other", { to: { groups: ["sales"] } }),
  );
  const cache = createListingCache();
  const work = (subject, holds, kept = manifests) =>
    workOf(cache.tools(assumedSnapshot(buildPolicy(kept), holds), asking(subject)));
  const withoutOther = manifests.filter(({ metadata }) => metadata.name !== "other");

  expect(work("ana", [])).toBe(3);
  expect([
    work("bob", []),
    work("eve", ["grant/other", "subject/zed"]),
    work("eve", [], withoutOther),
  ]).toEqual([0, 0, 0]);
  expect(work("ana", ["tool/tracker/get_issue"])).toBe(3);
});

test("a listing of one's own costs only the Connector that makes it so, and nothing while that stays the same", () => {
  const own = grant("own", { review: "wiki", ...keyRule({ equals: "${subject}" }) });
  const grants = [grant(), connector("wiki"), review("wiki"), own];
  const before = tracker(grants);
  const cache = createListingCache();
  const digest = finish(cache.digest(before, asking("ana")));

  expect(workOf(cache.tools(before, asking("bob")))).toBe(3);
  const after = assumedSnapshot(before.policy, ["subject/zed"]);
  expect(workOf(createListingCache().digest(after, asking("ana"), digest))).toBe(0);
});

test("a search of a listing can be interrupted after each tool", () => {
  const snapshot = tracker([grant("all", { tools: Object.keys(TRACKER_TOOLS) })]);
  const tools = finish(createListingCache().tools(snapshot, asking("ana")));

  expect(workOf(searchTools(tools, "comments"))).toBe(3);
  expect(finish(searchTools(tools, "comments"))).toMatchObject({
    total: 1,
    tools: [{ tool: "list_comments" }],
  });
});
