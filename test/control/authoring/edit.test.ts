import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { editFile, parseManifestText } from "../../../src/control/authoring/yaml/edit-file.ts";
import { normalise } from "../../../src/core/manifest/normalise.ts";
import { renderManifest } from "../../../src/core/manifest/render.ts";
import { connector, grant, review, reviewed, toYaml } from "../../support/manifests.ts";

const HEAD = "apiVersion: toolgrant/v1\nkind: Grant\nmetadata: { name: reads }\nspec:\n  review: tracker\n";

function edited(text, spec) {
  const [before] = parseManifestText("a.yaml", text).objects;
  const after = normalise({ ...before.manifest, spec: { ...before.manifest.spec, ...spec } });
  return editFile("a.yaml", text, [{ before, after }]);
}

test.for([
  ["[a, b, c]", ["a", "c"], "[a, c]"],
  ["[a, b, c]", ["b"], "[b]"],
  ["[ c, a ]", ["a", "b", "c"], "[ c, a, b ]"],
  ["[a, b,]", ["a", "no"], '[a, "no",]'],
  ["[a]", ["b"], "[b]"],
  ["[a, # both\n    b]", ["b"], "[ # both\n    b]"],
  ["[\n    a, # first\n    b,\n  ]", ["a"], "[\n    a, # first\n    ]"],
  [
    "\n    # first\n    - a # one\n    - b\n    # below",
    ["a", "c"],
    "\n    # first\n    - a # one\n    - c\n    # below",
  ],
])("the list %j becomes %j in its own style", ([before, tools, after]) => {
  const text = (list) => `${HEAD}  tools: ${list}\n  to: { everyone: true }\n`;

  expect(edited(text(before), { tools })).toBe(text(after));
});

test("an alias is written out, and a value that others share is refused", () => {
  const text = `${HEAD}  tools: [a]\n  to: { groups: &who [ana], subjects: *who }\n`;

  expect(edited(text, { to: { groups: ["ana"], subjects: ["bo"] } })).toBe(text.replace("*who", "[bo]"));
  expect(() => edited(text, { to: { groups: ["ana", "bo"], subjects: ["ana"] } })).toThrow(
    "more than was asked",
  );
});

test("the comments below a removed document stay", () => {
  const rest = `# About the next\n\n# kind: Grant\n---\n${toYaml(grant("next"))}`;
  const text = `${toYaml(grant())}  # Its own\n\n${rest}`;
  const [before] = parseManifestText("a.yaml", text).objects;

  expect(editFile("a.yaml", text, [{ before, after: undefined }])).toBe(rest);
});

test("a file that changed since it was read is refused", () => {
  const [before] = parseManifestText("a.yaml", toYaml(grant())).objects;
  const since = toYaml(grant("reads", { tools: ["other"] }));

  expect(() => editFile("a.yaml", since, [{ before, after: undefined }])).toThrow("changed while");
});

const word = fc.constantFrom("a", "b", "no", "007", "x y", "a:b", "#c", "__proto__", "é\u200b");
const words = fc.uniqueArray(word, { minLength: 1, maxLength: 4 });
const rule = fc.oneof(fc.record({ oneOf: words }), fc.record({ max: fc.nat(9), optional: fc.boolean() }));
const rules = fc.dictionary(fc.constantFrom("key", "limit", "a.b"), rule, { noNullPrototype: true });
const prose = fc.string({ unit: fc.constantFrom("a", " ", "\n", "#", ": ", "- ", '"', "\u200b", "---") });
const grants = fc
  .record(
    {
      tools: fc.uniqueArray(fc.record({ name: word, arguments: rules }), {
        minLength: 1,
        selector: ({ name }) => name,
      }),
      arguments: rules,
      to: fc.oneof(
        fc.record({ groups: words }),
        fc.record({ subjects: words }),
        fc.constant({ everyone: true }),
      ),
      expires: fc.constantFrom("2027-01-01", "2028-01-01T10:00:00Z"),
    },
    { requiredKeys: ["tools", "to"] },
  )
  .map((spec) => grant("reads", spec));
const reviews = fc
  .dictionary(word, fc.record({ description: prose, required: words }, { noNullPrototype: true }))
  .map((definitions) => review("tracker", { tools: reviewed(definitions) }));
const styles = fc.constantFrom(
  renderManifest,
  (value) => stringify(value, { indent: 4, indentSeq: false, lineWidth: 20 }),
  (value) => stringify(value, { collectionStyle: "flow" }),
  (value) => `${JSON.stringify(value, null, 2)}\n`,
);

test("any change, in any style, reads back as asked and leaves the rest of the file alone", () => {
  const pairs = fc.oneof(fc.tuple(grants, grants), fc.tuple(reviews, reviews));
  fc.assert(
    fc.property(pairs, styles, fc.constantFrom("\n", "\r\n"), ([from, to], style, eol) => {
      const [head, tail] = ["# Above.\n", `# Below.\n---\n${toYaml(connector())}`].map((part) =>
        part.replaceAll("\n", eol),
      );
      const text = head + style(from).replaceAll("\n", eol) + tail;
      const [before] = parseManifestText("a.yaml", text).objects;

      const result = editFile("a.yaml", text, [{ before, after: normalise(to) }]);

      expect(parseManifestText("a.yaml", result).objects[0].manifest).toEqual(normalise(to));
      expect([result.slice(0, head.length), result.slice(-tail.length)]).toEqual([head, tail]);
      expect(result.replaceAll(eol, "")).not.toMatch(/[\r\n]/);
    }),
    { seed: 1, numRuns: 100 },
  );
});
