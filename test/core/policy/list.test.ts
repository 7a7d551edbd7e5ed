import { expect, test } from "vitest";
import { assumedSnapshot } from "../../../src/core/policy/assumed.ts";
import type { Snapshot } from "../../../src/core/policy/snapshot.ts";
import { compiled } from "../../support/compiled.ts";
import { connector, grant, review, reviewed, TRACKER_TOOLS } from "../../support/manifests.ts";
import { listTools } from "./reference-listing.ts";
import { ana, NOW, stranger, tracker } from "./world.ts";

const names = (...args) => listTools(...args, NOW).map(({ name }) => name);
const keySchema = (snapshot, caller = ana) =>
  listTools(snapshot, caller, undefined, NOW)[0].inputSchema.properties.key;
const ruling = (name, key, spec = {}) => grant(name, { arguments: { key }, ...spec });

test("tools get legal, sorted names at /mcp, and keep their own at /mcp/<connector>", () => {
  const definition = TRACKER_TOOLS.get_issue;
  const tools = {
    ...reviewed({ "z.y/😀": definition, a__b: definition, ["__proto__"]: definition }),
    ...reviewed({ get_issue: definition }, { as: "issue" }),
  };
  const { policy } = compiled(
    connector(),
    review("tracker", { tools }),
    grant("all", { tools: Object.keys(tools) }),
  );
  const snapshot = assumedSnapshot(policy);
  expect(names(snapshot, ana, undefined)).toEqual([
    "issue",
    "tracker____proto__",
    "tracker__a__b",
    "tracker__z_y__",
  ]);
  expect(names(snapshot, ana, "tracker")).toEqual(["__proto__", "a__b", "get_issue", "z.y/😀"]);
  expect(names(snapshot, ana, "other")).toEqual([]);
  expect(policy.byExposedName.get("tracker__z_y__").name).toBe("z.y/😀");
});

test("a caller sees the reviewed definitions of what is callable, and nothing else", () => {
  const grants = [
    grant("reads", { tools: ["get_issue", "list_comments"] }),
    grant("old", { tools: ["create_issue"], expires: "2020-01-01" }),
  ];
  const snapshot: Snapshot = {
    ...tracker(grants),
    toolStatus: ({ name }) => (name === "list_comments" ? "quarantined" : "confirmed"),
  };
  expect(listTools(snapshot, ana, undefined, NOW)).toMatchObject([
    { name: "tracker__get_issue", ...TRACKER_TOOLS.get_issue },
  ]);
  expect(names(snapshot, stranger, undefined)).toEqual([]);
});

test("equals and oneOf show as const and enum where one Grant reaches the tool", () => {
  const other = grant("others", { to: { groups: ["sales"] } });
  const snapshot = tracker([ruling("one", { equals: "PAY-1" }), other]);
  expect(keySchema(snapshot)).toMatchObject({ const: "PAY-1" });
  expect(keySchema(snapshot, stranger)).toEqual({ type: "string" });
  expect(keySchema(tracker([ruling("some", { oneOf: ["A", "B"] })])).enum).toEqual(["A", "B"]);
});

test("a second Grant ends the narrowing only while it is in force", () => {
  const both = (spec, holds) =>
    tracker([ruling("a", { equals: "A" }), ruling("b", { equals: "B" }, spec)], holds);
  expect(keySchema(both({}, []))).toEqual({ type: "string" });
  expect(keySchema(both({}, ["grant/b"])).const).toBe("A");
  expect(keySchema(both({ expires: "2020-01-01" }, [])).const).toBe("A");
});

test("only values that every rule on the argument accepts are offered", () => {
  const tools = [{ name: "get_issue", arguments: { key: { glob: ["PAY-*"] } } }];
  expect(keySchema(tracker([ruling("a", { oneOf: ["PAY-1", "PAY-2", "HR-1"] }, { tools })])).enum).toEqual([
    "PAY-1",
    "PAY-2",
  ]);
});

test("each caller sees their own subject, never an earlier caller's", () => {
  const snapshot = tracker([ruling("own", { equals: "${subject}" }, { to: { everyone: true } })]);
  expect([ana, stranger, ana].map((caller) => keySchema(snapshot, caller).const)).toEqual([
    "ana",
    "zed",
    "ana",
  ]);
});
