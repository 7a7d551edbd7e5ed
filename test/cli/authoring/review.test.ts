import { join } from "node:path";
import { expect, test } from "vitest";
import { digestOf } from "../../../src/core/digest.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { connector, TRACKER_TOOLS, toFiles } from "../../support/manifests.ts";
import { savedCatalog, trackerServer, workspace } from "./workspace.ts";

const FILE = "reviews/tracker.yaml";
const plain = { inputSchema: { type: "object" } };
const remote = { inputSchema: { type: "object", properties: { a: { $ref: "https://schemas.example/a" } } } };
const LONG = "x".repeat(70);

test("discover lists what review then locks, and a second run changes no byte", async () => {
  const server = await trackerServer();
  server.tools.create_issue.annotations = { readOnlyHint: true };
  const auth = { type: "bearer", secret: { env: "T" }, revision: "2026-12" };
  const space = workspace(toFiles(connector("tracker", { url: server.url, auth })), {
    TOOLGRANT_SECRET_T: "t0ken",
  });

  const { digest, tools } = (await space.succeeds("discover tracker --yes --json")).json;
  const command = `review tracker --read get_issue --write create_issue --digest ${digest} --yes --json`;
  const { json } = await space.succeeds(command);
  const written = space.read(FILE);

  expect(json).toMatchObject({ digest, tools: ["create_issue", "get_issue"], refused: [] });
  const definition = TRACKER_TOOLS.get_issue;
  const toolDigest = digestOf({ name: "get_issue", ...definition });
  expect(tools[1]).toMatchObject({ name: "get_issue", digest: toolDigest, problems: [] });
  expect(space.spec(FILE)).toEqual({
    connector: "tracker",
    url: server.url,
    credentialRevision: "2026-12",
    discovery: digest,
    onChange: "block",
    tools: {
      create_issue: expect.objectContaining({ effect: "write" }),
      get_issue: { effect: "read", accept: ["text"], digest: toolDigest, definition },
    },
  });
  expect((await space.succeeds(command)).json.action).toBe("unchanged");
  expect(space.read(FILE)).toBe(written);
  expect(server.calls).toEqual([]);
});

test("a Review built up in steps is the one written at once, and keeps its comments", async () => {
  const catalog = savedCatalog(TRACKER_TOOLS);
  const [stepwise, atOnce] = [workspace(toFiles(connector())), workspace(toFiles(connector()))];
  const commented = (text) => text.replace("    get_issue:\n", "    # Checked in March.\n    get_issue:\n");

  await stepwise.succeeds("review tracker --write get_issue --as get_issue=issue --catalog", catalog);
  stepwise.write({ [FILE]: commented(stepwise.read(FILE)) });
  await stepwise.succeeds("review tracker --read get_issue --accept image --catalog", catalog);
  await stepwise.succeeds("review tracker --all --on-change allow-compatible --catalog", catalog);
  await atOnce.succeeds(
    "review tracker --all --read get_issue --as get_issue=issue --on-change allow-compatible --catalog",
    catalog,
  );

  const expected = commented(atOnce.read(FILE)).replace(
    /(as: issue\n {6}accept:\n {8}- text\n)/,
    "$1        - image\n",
  );
  expect(stepwise.read(FILE)).toBe(expected);
  const dropped = await stepwise.succeeds("review tracker --drop create_issue --json --catalog", catalog);
  expect(dropped.json.tools).toEqual(["get_issue", "list_comments"]);
});

test("--all lists what it refuses, names what would not fit, and shows warnings", async () => {
  const hidden = { ...plain, description: "Reads.\u200b\u001b[2J" };
  const tools = { "a.b": plain, a_b: plain, [LONG]: plain, remote, hidden, ["__proto__"]: plain };
  const catalog = savedCatalog(tools);
  const space = workspace(toFiles(connector()));

  const { stdout, stderr } = await space.succeeds("review tracker --all --catalog", catalog);
  const { json } = await space.succeeds("review tracker --all --json --catalog", catalog);

  expect(json).toMatchObject({ action: "unchanged", tools: ["__proto__", "a.b", "a_b", "hidden", LONG] });
  expect(json.refused).toEqual([{ name: "remote", reason: expect.stringContaining("$ref") }]);
  const reviewed = space.spec(FILE).tools;
  expect(reviewed.a_b.as).toBeUndefined();
  for (const name of ["a.b", LONG]) expect(stderr).toContain(`"${name}" as ${reviewed[name].as},`);
  expect(stdout).toMatch(/Warnings\n {2}hidden .*invisible/);
  expect(stdout + stderr + space.read(FILE)).not.toContain("\u001b");
  await space.succeeds("validate");
});

test("named tools that are missing, unreviewable or too long are all reported, and nothing is written", async () => {
  const catalog = savedCatalog({ ...TRACKER_TOOLS, remote, [LONG]: plain });
  const space = workspace(toFiles(connector()));

  const stderr = await space.refuses(
    `review tracker --read get_isue,remote,${LONG},get_issue --as nope=x --catalog`,
    catalog,
  );

  expect(stderr).toContain('no tool "get_isue". Did you mean "get_issue"?');
  expect(stderr).toContain('"remote" cannot be reviewed');
  expect(stderr).toContain(`Add --as ${LONG}=NAME`);
  expect(stderr).toContain('--as names "nope"');
});

test("bad flags, another digest and a missing choice are refused", async () => {
  const catalog = savedCatalog(TRACKER_TOOLS);
  const space = workspace(toFiles(connector()));

  const stderr = await space.refuses(
    "review tracker --read a --write a --accept imgae --as a --digest 1 --catalog",
    catalog,
  );

  for (const words of ["more than one of", 'Did you mean "image"', "TOOL=NAME", "64 hex"])
    expect(stderr).toContain(words);
  expect(await space.refuses(`review tracker --all --digest ${digestOf(0)} --catalog`, catalog)).toContain(
    "not the one given",
  );
  expect(await space.refuses("review tracker --catalog", catalog)).toContain("--read a,b");
  expect(await space.refuses("review traker --all --catalog", catalog)).toContain('Did you mean "tracker"');
});

test("a saved catalog may be bare or in its envelope, but not partial", async () => {
  const tools = [{ name: "ping", ...plain }];
  const saved = temporaryFolder({
    list: JSON.stringify(tools),
    envelope: `\uFEFF${JSON.stringify({ jsonrpc: "2.0", id: 1, result: { tools } })}\r\n`,
    page: JSON.stringify({ result: { tools, nextCursor: "2" } }),
    token: "hunter2",
  });
  const space = workspace(toFiles(connector()));
  const command = "review tracker --all --json --catalog";

  expect(await space.refuses(command, join(saved, "page"))).toContain("is incomplete");
  expect(await space.refuses(command, join(saved, "token"))).toMatch(/is not JSON in UTF-8.\n/);
  expect((await space.succeeds(command, join(saved, "list"))).json.tools).toEqual(["ping"]);
  expect((await space.succeeds(command, join(saved, "envelope"))).json.action).toBe("unchanged");
});
