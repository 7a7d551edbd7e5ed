import { expect, test } from "vitest";
import { digestOf } from "../../../src/core/digest.ts";
import { assumedSnapshot } from "../../../src/core/policy/assumed.ts";
import { buildPolicy } from "../../../src/core/policy/build.ts";
import { compiled, compileFiles } from "../../support/compiled.ts";
import { connector, grant, review, toFiles } from "../../support/manifests.ts";
import { outcome } from "./world.ts";

test.each([
  ["a missing Connector", [review(), grant()]],
  ["a missing Review", [connector(), grant()]],
  ["a missing tool", [connector(), review("tracker", { tools: {} }), grant()]],
  ["a stale pin", [connector(), review(), grant("reads", { reviewDigest: digestOf("old") })]],
  [
    "a Review of another URL",
    [connector("tracker", { url: "https://other.example/mcp" }), review(), grant()],
  ],
  ["a second Review", [connector(), review("first", { connector: "tracker" }), review(), grant()]],
])("%s grants nothing", (_, written) => {
  const { objects } = compileFiles(toFiles(...written));
  expect(objects).toHaveLength(written.length);
  expect(outcome(assumedSnapshot(buildPolicy(objects.map(({ manifest }) => manifest))))).toBe("not_granted");
});

test("among 10,000 Grants of one tool, a call looks only at the caller's own", () => {
  const [server, template, lockfile] = compiled(connector(), review(), grant()).objects.map(
    ({ manifest }) => manifest,
  );
  const touched = new Set();
  const grants = Array.from({ length: 10_000 }, (_, index) => {
    const to = index % 2 === 0 ? { subjects: [`s${index}`] } : { groups: [`g${index}`] };
    return {
      ...template,
      metadata: { name: `grant-${index}` },
      get spec() {
        touched.add(index);
        return { ...template.spec, to };
      },
    };
  });
  const snapshot = assumedSnapshot(buildPolicy([server, lockfile, ...grants]));
  expect(outcome(snapshot)).toBe("not_granted");

  touched.clear();
  expect(outcome(snapshot, { caller: { subject: "s9000", groups: ["g77"] }, arguments: { key: "A" } })).toBe(
    "allowed",
  );
  expect(touched).toEqual(new Set([77, 9000]));
});
