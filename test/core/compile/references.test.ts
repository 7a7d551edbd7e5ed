import { expect, test } from "vitest";
import { reviewDigest } from "../../../src/core/catalog/digests.ts";
import { compile } from "../../../src/core/compile/compile.ts";
import { digestOf } from "../../../src/core/digest.ts";
import { compiled, compileFiles, PROFILE } from "../../support/compiled.ts";
import { connector, grant, review, toFiles, toYaml } from "../../support/manifests.ts";

const base = toFiles(connector(), review());
const filesAndCodes = (files) => compileFiles(files).diagnostics.map(({ file, code }) => `${file} ${code}`);

test("all errors are reported in one run, in order, each at the offending word", () => {
  const head = (name) =>
    `apiVersion: toolgrant/v1\nkind: Grant\nmetadata: { name: ${name} }\nspec:\n  to: { everyone: true }\n`;
  const { valid, diagnostics } = compileFiles({
    ...base,
    "b.yaml": `${head("b")}  review: tracker\n  tools:\n    - list_comments\n    - get_isue\n  arguments:\n    limt: { max: 5 }\n`,
    "a.yaml": `${head("a")}  review: trackr\n  tools: [get_issue]\n`,
  });
  expect(valid).toBe(false);
  expect(diagnostics.map(({ file, line, message }) => `${file}:${line} ${message}`)).toEqual([
    'a.yaml:6 There is no Review "trackr". Did you mean "tracker"?',
    'b.yaml:9 Review "tracker" has no tool "get_isue". Did you mean "get_issue"?',
    'b.yaml:11 Tool "list_comments" has no argument "limt". Did you mean "limit"?',
  ]);
  expect(diagnostics[1].column).toBe(7);
});

test("two objects with one name are one error that names both files", () => {
  const other = review("tracker", { tools: {} });
  const { diagnostics } = compileFiles({ ...base, ...toFiles(grant()), "copy.yaml": toYaml(other) });
  expect(diagnostics).toMatchObject([
    { code: "duplicate_name", message: expect.stringMatching(/copy\.yaml:1 and reviews\/tracker\.yaml:1/) },
  ]);
});

test("a missing Connector is the Review's error, not its Grants'", () => {
  expect(filesAndCodes(toFiles(review(), grant()))).toEqual(["reviews/tracker.yaml unknown_connector"]);
});

test.each([
  ["has errors of its own", toYaml(review("tracker", { onChange: "never" }))],
  ["may be in a file that cannot be parsed", "kind: [Review\n"],
])("a reference to an object that %s adds no second error", (_, text) => {
  const { valid, diagnostics } = compileFiles({ ...toFiles(connector(), grant()), "review.yaml": text });
  expect(valid).toBe(false);
  expect(new Set(diagnostics.map(({ file }) => file))).toEqual(new Set(["review.yaml"]));
});

test("a pinned digest is valid until the Review changes, and the error says how to update it", () => {
  const pin = reviewDigest(compiled(connector(), review()).objects[1].manifest);
  const pinned = (spec) =>
    compileFiles(toFiles(connector(), review("tracker", spec), grant("reads", { reviewDigest: pin })));
  expect(pinned({ discovery: digestOf("another catalog") }).diagnostics).toEqual([]);
  expect(pinned({ onChange: "allow-compatible" }).diagnostics).toMatchObject([
    { code: "stale_pin", message: expect.stringContaining("toolgrant review tracker --update-grants") },
  ]);
});

/**
 * A parsed file with many copies of one object, made without the cost of parsing. `located` records each call
 * of `locate`.
 */
function copies(written, length, change) {
  const [object] = compileFiles(toFiles(written)).objects;
  const located = [];
  const objects = Array.from({ length }, (_, index) => ({
    ...object,
    manifest: {
      ...object.manifest,
      metadata: { name: `name-${index}` },
      spec: { ...object.manifest.spec, ...change?.(index) },
    },
    locate() {
      located.push(index);
      return { file: object.file, line: index + 1, column: 1 };
    },
  }));
  return { located, file: { file: object.file, objects, broken: [], incomplete: false, diagnostics: [] } };
}

test("no field is located if there are no diagnostics", () => {
  const { file, located } = copies(grant(), 100);
  expect(compile([...compileFiles(base).files, file], PROFILE).valid).toBe(true);
  expect(located).toEqual([]);
});

test("thousands of typos among thousands of names are all reported, the first ones with suggestions", () => {
  const reviews = copies(review("r", { tools: {} }), 2000, (index) => ({ connector: `nane-${index}` }));
  const { diagnostics } = compile([copies(connector(), 20_000).file, reviews.file], PROFILE);
  expect(diagnostics).toHaveLength(2000);
  expect(diagnostics[0].message).toContain('Did you mean "name-0"?');
  expect(diagnostics.at(-1).message).not.toContain("Did you mean");
});

test("over 200,000 objects are refused with one error", () => {
  const { file } = copies(grant(), 1);
  const { diagnostics } = compile([{ ...file, objects: Array(200_001).fill(file.objects[0]) }], PROFILE);
  expect(diagnostics).toMatchObject([
    { code: "too_many_objects", message: expect.stringContaining("200,000") },
  ]);
});

test.each([
  { expire: "2027-01-01" },
  { to: { group: ["a"] } },
  { to: {} },
  { arguments: { key: { min: 2, max: 1 } } },
])("an error elsewhere in a Grant does not hide its unknown tool: %j", (invalidSpec) => {
  const { diagnostics } = compileFiles(
    toFiles(connector(), review(), grant("a", { tools: ["get_isue"], ...invalidSpec })),
  );

  expect(diagnostics.length).toBeGreaterThan(1);
  expect(diagnostics).toContainEqual(expect.objectContaining({ code: "unknown_tool", line: 8 }));
});
