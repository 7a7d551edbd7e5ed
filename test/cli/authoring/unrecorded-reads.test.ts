import { expect, test } from "vitest";
import { connector, toFiles } from "../../support/manifests.ts";
import { createWorld } from "../../support/world.ts";
import { savedCatalog, workspace } from "./workspace.ts";

const taking = (name, readOnlyHint) => ({
  inputSchema: { type: "object", properties: { [name]: { type: "string" } } },
  annotations: { readOnlyHint },
});
const TOOLS = { search: taking("query", true), report: taking("sql", true), ping: taking("host", false) };
const REMEDY =
  "and a read tool's arguments are not recorded. Use --write, or give the Connector record: [arguments].";

async function warningsOf(space, flags, tools = TOOLS) {
  const { json } = await space.succeeds(`review tracker ${flags}--json --catalog`, savedCatalog(tools));
  return json.warnings.map(({ name, message }) => `${name}: ${message}`);
}

test("review warns of a doubtful tool when it is marked as read, or when it becomes doubtful", async () => {
  const space = workspace(toFiles(connector()));

  expect(await warningsOf(space, "--read search,report,ping ")).toEqual([
    `ping: It does not claim to be read-only, ${REMEDY}`,
    `report: It takes text to run in "sql", ${REMEDY}`,
  ]);
  expect(await warningsOf(space, "")).toEqual([]);
  expect((await space.succeeds("validate --json")).json.diagnostics).toEqual([]);
  const { stdout } = await space.succeeds(
    "review tracker --read report --write ping --catalog",
    savedCatalog(TOOLS),
  );
  expect(stdout).toMatch(/^Warnings\n +report +It takes text to run.*\n\n/m);
  const changed = { ...TOOLS, search: taking("command", true), report: { ...TOOLS.report, title: "Report" } };
  expect(await warningsOf(space, "", changed)).toEqual([
    `search: It takes text to run in "command", ${REMEDY}`,
  ]);
});

test.each([
  [{ record: ["arguments"] }, {}, 0],
  [{}, { TOOLGRANT_RECORD: "arguments" }, 0],
  [{ record: ["results"] }, { TOOLGRANT_RECORD: "results" }, 2],
])("with %j and %j, review has %i such warnings", async (spec, env, count) => {
  const space = workspace(toFiles(connector("tracker", spec)), env);
  expect(await warningsOf(space, "--read report,ping ")).toHaveLength(count);
});

test("proposals warn in the same cases, and when a Connector stops recording", async () => {
  const world = await createWorld();
  const { url } = await world.upstream({ tools: TOOLS });
  const warnings = async (operation, input) =>
    (await world.admin(operation, { connector: "tracker", dryRun: true, ...input })).warnings;
  await world.apply(connector("tracker", { url }));
  const { digest } = await world.admin("discover_external_mcp", { connector: "tracker" });
  const review = {
    digest,
    tools: [...Object.keys(TOOLS), "get_issue"].map((name) => ({ name, effect: "read" })),
  };
  const expected = [
    expect.stringMatching(/^Each of tracker.get_issue, tracker.ping does not claim .* Mark it as write, or/),
    expect.stringMatching(/^tracker.report takes text to run in "sql"/),
  ];

  expect(await warnings("review_external_mcp", review)).toEqual(expected);
  expect(await warnings("connector_propose", { review })).toEqual(expected);
  expect(await warnings("connector_propose", { review, record: ["arguments"] })).toEqual([]);

  world.put(connector("tracker", { url, record: ["arguments"] }));
  await world.json("review", "tracker", "--read", "report,ping,get_issue");
  await world.apply();
  expect(await warnings("configure_external_mcp", { description: "Still records." })).toEqual([]);
  expect(await warnings("configure_external_mcp", { unset: ["record"] })).toEqual(expected);
});
