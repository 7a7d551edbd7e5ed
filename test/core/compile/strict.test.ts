import { expect, test } from "vitest";
import { reviewDigest as digestOfReview } from "../../../src/core/catalog/digests.ts";
import { enforceStrict } from "../../../src/core/compile/strict.ts";
import { assumedCaller, assumedSnapshot } from "../../../src/core/policy/assumed.ts";
import { buildPolicy } from "../../../src/core/policy/build.ts";
import { decide } from "../../../src/core/policy/decide.ts";
import { compileFiles } from "../../support/compiled.ts";
import { grant, review, reviewed, TRACKER_TOOLS, TRACKER_URL, toFiles } from "../../support/manifests.ts";
import { profileWith, template, templated } from "../../support/templates.ts";

const key = (schema) => ({ type: "object", properties: { key: schema } });
const compileWithStrict = (strict, files) => compileFiles(files, profileWith(template(), strict));

/** Files that the strict profile accepts, with the given overrides. */
function filesWith({
  connector = {},
  review: reviewSpec = {},
  tool = {},
  definition = {},
  grant: grantSpec = {},
  role = {},
}) {
  const tools = reviewed({ get_issue: { ...TRACKER_TOOLS.get_issue, ...definition } }, tool);
  const reviewManifest = review("tracker", { tools, ...reviewSpec });
  const reviewDigest = digestOfReview(compileWithStrict(false, toFiles(reviewManifest)).objects[0].manifest);
  const roles = { implementer: { capabilities: ["external_mcp"], requireSourceState: true, ...role } };
  const repositories = { api: { url: "https://github.com/acme/api" } };
  return toFiles(
    templated(connector),
    reviewManifest,
    {
      apiVersion: "toolgrant/v1",
      kind: "Project",
      metadata: { name: "checkout" },
      spec: { repositories, roles },
    },
    grant("reads", { reviewDigest, to: { project: "checkout" }, ...grantSpec }),
  );
}

function isListed(manifests) {
  const policy = buildPolicy(manifests);
  const caller = assumedCaller(policy, { project: "checkout", repository: "api", role: "implementer" });
  if ("mistake" in caller) return false;
  return (
    decide(assumedSnapshot(policy), { caller, connector: "tracker", tool: "get_issue" }).kind === "allowed"
  );
}

test.each([
  {},
  { connector: { limits: { callTime: "10s", tools: 100 } } },
  { definition: { inputSchema: { type: "object", properties: { pattern: { default: { pattern: "a" } } } } } },
])("lower limits, and an argument that is named pattern, are no violation (%#)", (change) => {
  const { diagnostics, objects } = compileWithStrict(true, filesWith(change));

  expect(diagnostics).toEqual([]);
  expect(isListed(enforceStrict(objects.map(({ manifest }) => manifest)))).toBe(true);
});

test.each([
  ["url:", { connector: { template: undefined, url: TRACKER_URL } }],
  [
    "rotation: follow",
    { connector: { auth: { type: "bearer", secret: { file: "a" }, rotation: "follow" } } },
  ],
  ["callTime: 31s", { connector: { limits: { callTime: "31s" } } }],
  ["tools: 101", { connector: { limits: { tools: 101 } } }],
  ["onChange: allow-compatible", { review: { onChange: "allow-compatible" } }],
  ["effect: write", { tool: { effect: "write" } }],
  ["accept:", { tool: { accept: ["text", "image"] } }],
  ["pattern: a", { definition: { inputSchema: key({ anyOf: [{ pattern: "a" }] }) } }],
  ["patternProperties:", { definition: { outputSchema: { type: "object", patternProperties: { a: {} } } } }],
  ["inputSchema:", { definition: { inputSchema: { ...key({ $ref: "#/aside" }), aside: { pattern: "a" } } } }],
  ["spec:", { grant: { reviewDigest: undefined } }],
  ["onUnresolved: block-writes", { role: { onUnresolved: "block-writes" } }],
  ["requireSourceState: false", { role: { requireSourceState: false } }],
])("the line with %s is an error, and if it was applied anyway it gives no access", (words, change) => {
  const files = filesWith(change);
  const nonStrict = compileWithStrict(false, files);
  const manifests = nonStrict.objects.map(({ manifest }) => manifest);
  const { diagnostics } = compileWithStrict(true, files);

  expect(nonStrict.diagnostics).toEqual([]);
  expect(diagnostics).toMatchObject([{ severity: "error", code: "strict" }]);
  expect(files[diagnostics[0].file].split("\n")[diagnostics[0].line - 1]).toContain(words);
  expect([isListed(manifests), isListed(enforceStrict(manifests))]).toEqual([true, false]);
});
