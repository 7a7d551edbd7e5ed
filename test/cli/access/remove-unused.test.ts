import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolPins } from "../../../src/core/catalog/digests.ts";
import { normalise } from "../../../src/core/manifest/normalise.ts";
import { toolgrant } from "../../support/in-process.ts";
import { boundary, grant, policyTest, toYaml } from "../../support/manifests.ts";
import { createWorld, governedTracker, governing } from "../../support/world.ts";

const OPS = { to: { groups: ["ops"] } };

const now = async (world) => (await world.sql("select clock_timestamp() as at"))[0].at;
const summary = (entries) => entries.map(({ grant, tools, reason }) => `${grant} ${tools}: ${reason}`);
const asOnWindows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

test("unused and expired access goes, and the rest of each file stays as it was written", async () => {
  const world = await createWorld();
  const [connector, review] = governing(await world.upstream());
  const pins = toolPins(normalise(review));
  const reads = `# Payments' access
apiVersion: toolgrant/v1
kind: Grant
metadata: { name: reads }   # asked for in March
spec:
  review: tracker
  pins:
    get_issue: ${pins.get("get_issue")}
    list_comments: ${pins.get("list_comments")}
  tools:
    - get_issue   # the main one
    - { name: list_comments, arguments: { limit: { max: 50 } } }
  to: { groups: [payments] }
`;
  const last = `---\n# Stays\n${toYaml(policyTest("none", { caller: {}, deny: [{ connector: "tracker", tool: "get_issue" }] }))}`;
  world.write({ "team.yaml": asOnWindows(`${reads}---\n${toYaml(grant("idle", OPS))}${last}`) });
  await world.apply(connector, review, grant("writes", { tools: ["create_issue"] }));
  const since = await now(world);
  await world.apply(grant("lapsed", { ...OPS, expires: "2020-01-01" }));
  const server = await world.start("serve");
  await (await world.agent(server)).call("tracker__get_issue", { key: "PAY-1" });
  const { token } = await world.admin("key_create", { subject: "root", admin: true });
  const env = { TOOLGRANT_URL: server.url, TOOLGRANT_TOKEN: token, TOOLGRANT_ALLOW_HTTP: "true" };

  const { stdout, stderr } = await toolgrant(["unused", "--remove", "--since", since], {
    cwd: world.dir,
    env,
  });

  expect(stdout).toMatch(/lapsed +grants\/lapsed.yaml +all: get_issue +It has expired/);
  expect(stdout).toMatch(/reads +team.yaml +list_comments +Not called since/);
  expect(stdout).toContain("Deleted grants/writes.yaml.");
  expect(stderr).toBe("Next: toolgrant plan\n");
  expect(readFileSync(join(world.dir, "team.yaml"), "utf8")).toBe(
    asOnWindows(reads.replace(/.*list_comments.*\n/g, "") + last),
  );
  expect(existsSync(join(world.dir, "grants/writes.yaml"))).toBe(false);
  await world.json("validate");
  expect(await world.json("unused", "--remove", "--since", since)).toMatchObject({
    removed: [],
    kept: [],
    files: [],
  });
});

test("access stays, with the reason, wherever the lack of calls proves nothing", async () => {
  const { world, agent } = await governedTracker();
  const comments = { connector: "tracker", tool: "list_comments" };
  world.write({ "teams/ops/grants.yaml": toYaml(grant("of-team", OPS)) });
  await world.apply(
    boundary("ops", {}),
    grant("edited", OPS),
    grant("held", OPS),
    grant("rare", { ...OPS, onRequest: { by: ["leads"], for: "1h" } }),
    grant("spare", { to: { subjects: ["ana"] } }),
    grant("tested", { ...OPS, tools: ["create_issue", "list_comments"] }),
    policyTest("ops-reads", { caller: { groups: ["ops"] }, allow: [comments] }),
  );
  const since = await now(world);
  await agent.call("tracker__get_issue", { key: "PAY-1" });
  await world.apply(grant("young", OPS));
  await world.admin("revoke", { target: "grant/held", reason: "incident" });
  world.put(grant("edited", { ...OPS, rate: "5/minute" }));
  world.write({ "teams/ops/broken.yaml": "spec: [\n" });

  const { removed, kept } = await world.json("unused", "--remove", "--since", since);

  expect(summary(removed)).toEqual(["tested create_issue: unused"]);
  expect(summary(kept)).toEqual([
    "edited get_issue: changed",
    "held get_issue: in_doubt",
    "of-team get_issue: broken",
    "rare get_issue: on_request",
    "spare get_issue: in_doubt",
    "tested list_comments: tested",
    "young get_issue: too_new",
  ]);
  expect(kept[4].message).toContain("under the Grant reads");
  expect((await world.json("unused", "--remove", "--since", since)).files).toEqual([]);
});

test("calls that were made before the Connector was renamed still count", async () => {
  const { world, tracker, agent } = await governedTracker();
  const since = await now(world);
  await agent.call("tracker__get_issue", { key: "PAY-1" });
  const [connector, review] = governing(tracker, { name: "issues" });
  world.write({ "connectors/tracker.yaml": null });
  await world.apply(connector, { ...review, metadata: { name: "tracker" } });

  expect(await world.json("unused", "--remove", "--since", since)).toMatchObject({ removed: [], kept: [] });
});

test("nothing is removed on a pruned trail, for a time to come, or from a directory with errors", async () => {
  const { world, agent } = await governedTracker();
  const since = await now(world);
  await agent.call("tracker__get_issue", { key: "PAY-1" });
  await world.admin("audit_prune", { before: await now(world) });

  const { kept, files } = await world.json("unused", "--remove", "--since", since);

  expect([summary(kept), files]).toEqual([["reads get_issue: pruned"], []]);
  expect((await world.run("unused", "--remove", "--since", "2999-01-01")).stderr).toContain("in the future");
  world.write({ "tests/broken.yaml": "spec: [\n" });
  expect(await world.run("unused", "--remove")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("tests/broken.yaml"),
  });
});
