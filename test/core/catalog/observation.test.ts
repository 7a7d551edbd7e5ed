import { expect, test } from "vitest";
import {
  computeToolStatuses,
  nextObservation,
  STEADY_DISCOVERIES,
} from "../../../src/core/catalog/observation.ts";
import { review, reviewed, TRACKER_TOOLS } from "../../support/manifests.ts";
import { catalogOf, object } from "./tools.ts";

const BLOCKING = review("tracker", { onChange: "block" });
const TOLERANT = review("tracker", { onChange: "allow-compatible" });

const listing = (tools) =>
  catalogOf(Object.entries(tools).map(([name, definition]) => ({ name, ...definition })));
const withIssue = (fields) => ({ ...TRACKER_TOOLS, get_issue: { ...TRACKER_TOOLS.get_issue, ...fields } });
const REWORDED = withIssue({ description: "Fetch an issue." });

function after(manifest, ...discoveries) {
  return discoveries.reduce(
    (previous, tools) => nextObservation(previous, listing(tools), manifest),
    undefined,
  );
}

const toolStatus = (manifest, observation) => computeToolStatuses(manifest, observation).get("get_issue");

test("a tool is unverified until a discovery confirms its digest", () => {
  expect(toolStatus(BLOCKING, undefined)).toBe("unverified");
  expect(toolStatus(BLOCKING, after(undefined, REWORDED))).toBe("unverified");
  expect(toolStatus(BLOCKING, after(BLOCKING, TRACKER_TOOLS))).toBe("confirmed");
});

test("only the tool that changed is quarantined", () => {
  expect(Object.fromEntries(computeToolStatuses(BLOCKING, after(BLOCKING, TRACKER_TOOLS, REWORDED)))).toEqual(
    {
      get_issue: "quarantined",
      list_comments: "confirmed",
      create_issue: "confirmed",
    },
  );
});

test.each([
  ["vanishes", {}],
  ["loses an argument", withIssue({ inputSchema: object({}) })],
  ["changes only its annotations", withIssue({ annotations: { readOnlyHint: true } })],
  ["changes only its output schema", withIssue({ outputSchema: object({}) })],
  ["comes to require tasks", withIssue({ execution: { taskSupport: "required" } })],
  ["is reworded with text that cannot be digested", withIssue({ description: "\ud800" })],
])("a tool that %s is quarantined even under allow-compatible", (_, tools) => {
  expect(toolStatus(TOLERANT, after(TOLERANT, TRACKER_TOOLS, tools))).toBe("quarantined");
});

test("a reworded tool stays callable under allow-compatible, even if that was set after the change", () => {
  expect(toolStatus(TOLERANT, after(TOLERANT, REWORDED))).toBe("compatible");
  expect(toolStatus(TOLERANT, after(BLOCKING, REWORDED))).toBe("compatible");
});

test("a tool that changes back is trusted only once it is steady", () => {
  const almost = Array(STEADY_DISCOVERIES - 1).fill(TRACKER_TOOLS);

  expect(toolStatus(BLOCKING, after(BLOCKING, REWORDED, ...almost))).toBe("quarantined");
  expect(toolStatus(BLOCKING, after(BLOCKING, REWORDED, ...almost, REWORDED, ...almost))).toBe("quarantined");
  expect(toolStatus(BLOCKING, after(BLOCKING, REWORDED, ...almost, TRACKER_TOOLS))).toBe("confirmed");
});

test("reviewing the changed tool ends its quarantine at once", () => {
  const refreshed = review("tracker", { onChange: "block", tools: reviewed(REWORDED) });

  expect(toolStatus(refreshed, after(BLOCKING, REWORDED))).toBe("confirmed");
});
