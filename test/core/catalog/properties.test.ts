import { AjvJsonSchemaValidator as Validator2 } from "@modelcontextprotocol/client/validators/ajv";
import { ToolSchema } from "@modelcontextprotocol/sdk/types.js";
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { schemaAt } from "../../../src/core/catalog/argument-paths.ts";
import { compareTools } from "../../../src/core/catalog/compare.ts";
import { inspectTool } from "../../../src/core/catalog/inspect.ts";
import { listedTool } from "../../../src/core/catalog/listing.ts";
import { SCHEMA_KEYWORDS } from "../../../src/core/catalog/schema/keywords.ts";
import { checkArguments, checkOutput } from "../../../src/core/catalog/validation.ts";
import { diffTool } from "../../../src/core/manifest/diff.ts";
import { DEFAULT_LIMITS } from "../../../src/core/manifest/limits.ts";
import { catalogOf, DRAFT_07, listedToClients, object, toolOf } from "./tools.ts";

const SEED = 1;
const plain = (value) => JSON.parse(JSON.stringify(value));
const few = (item, minLength = 0) => fc.array(item, { minLength, maxLength: 2 });
const byName = (member, names = ["a", "b"]) =>
  fc.dictionary(fc.constantFrom(...names), member, { maxKeys: 2 });

/** JSON made of the words of JSON Schema, in any arrangement. */
const word = fc.constantFrom(
  ...SCHEMA_KEYWORDS.keys(),
  ..."a __proto__ $id id $anchor $async nullable format title".split(" "),
);
const { soup } = fc.letrec((tie) => ({
  soup: fc.dictionary(word, tie("part"), { maxKeys: 3 }).map(plain),
  part: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(
      true,
      false,
      null,
      0,
      1,
      "a",
      "object",
      "array",
      "#",
      "#/$defs/a",
      "#a",
      "(",
      "%",
      "\ud800",
      DRAFT_07,
    ),
    tie("soup"),
    few(tie("part")),
  ),
}));

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom("a", "b", 1, 1.5, null),
    few(tie("value")),
    byName(tie("value")),
  ),
}));

/** Valid schemas, with the keywords of one dialect. */
function schemas(patterns, isDraft07) {
  return fc.letrec((tie) => {
    const one = tie("schema");
    const subschemas = ["not", "items", "additionalProperties", "propertyNames"].map((keyword) => [
      keyword,
      one,
    ]);
    const keywords = Object.entries({
      ...Object.fromEntries(subschemas),
      ...Object.fromEntries(["allOf", "anyOf", "oneOf"].map((keyword) => [keyword, few(one, 1)])),
      ...(isDraft07
        ? { items: fc.oneof(one, few(one, 1)), additionalItems: one }
        : { prefixItems: few(one, 1) }),
      properties: byName(one),
      patternProperties: byName(one, patterns),
      required: fc.constant(["a"]),
      uniqueItems: fc.constant(true),
    }).map(([keyword, held]) => held.map((inner) => ({ [keyword]: inner })));
    const conditional = fc
      .tuple(one, one, one)
      .map((parts) => ["if", "then", "else"].map((key, n) => [key, parts[n]]));
    const leaf = fc.oneof(
      fc.record({ type: fc.constantFrom("string", "integer", "object", "array") }),
      fc.record({ pattern: fc.constantFrom(...patterns) }),
      fc.record({ enum: few(value, 1) }),
      fc.constantFrom({ $ref: "#/definitions/a" }, true, false),
      fc.constantFrom({ items: { $ref: "#" } }, { properties: { a: { $ref: "#/allOf/0" } } }),
    );
    const merged = few(fc.oneof(...keywords, conditional.map(Object.fromEntries)), 1);
    return {
      schema: fc.oneof({ maxDepth: 3 }, leaf, {
        weight: 3,
        arbitrary: merged.map((all) => Object.assign({}, ...all)),
      }),
    };
  }).schema;
}

function reversedKeys(json) {
  if (Array.isArray(json)) return json.map(reversedKeys);
  if (typeof json !== "object" || json === null) return json;
  return Object.fromEntries(
    Object.entries(json)
      .reverse()
      .map(([key, inner]) => [key, reversedKeys(inner)]),
  );
}

test("no digest depends on the order of tools or keys", () => {
  const tool = fc.record({ name: fc.string({ unit: "binary" }), inputSchema: soup, vendor: fc.jsonValue() });
  const digests = (tools) => [catalogOf(tools).digest, ...catalogOf(tools).tools.map(({ digest }) => digest)];
  const holds = (tools) => {
    expect(digests(reversedKeys(tools).reverse())).toEqual(digests(tools));
  };

  fc.assert(fc.property(fc.uniqueArray(tool, { selector: ({ name }) => name }), holds), { seed: SEED });
});

test("arbitrary JSON never throws, and a tool with no problem compiles and suits both clients", async () => {
  const any = fc.oneof(soup, fc.jsonValue());
  const schema = fc.oneof(
    any,
    soup.map((a) => object({ a }, { $defs: { a: {} } })),
  );
  const fields = fc.record(
    { inputSchema: schema, outputSchema: schema, annotations: any, title: any },
    { requiredKeys: [] },
  );
  const listings = [];
  const survives = (one, other, a) => {
    const [tool, changed] = [toolOf(one), toolOf(other)];
    const isSound = inspectTool(tool, DEFAULT_LIMITS).problems.length === 0;
    const refusal = checkArguments(tool, { a }) ?? "";
    checkOutput(tool, a);
    schemaAt(tool.definition.inputSchema, ["a", "*", "b"]);
    const listed = listedTool(`tool${listings.length}`, tool.definition, [{ path: ["a"], values: ["a", 1] }]);
    const isSame = diffTool(tool.definition, changed.definition) === "";

    expect(compareTools(tool.definition, changed.definition).changes.length === 0).toBe(isSame);
    if (isSound) expect(refusal).not.toContain("cannot be used");
    if (listed.outputSchema) new Validator2().getValidator(listed.outputSchema);
    listings.push(ToolSchema.parse(listed));
  };

  fc.assert(fc.property(fields, fields, value, survives), { seed: SEED, numRuns: 500 });
  expect(listings.filter((listed) => listed.outputSchema).length).toBeGreaterThan(20);
  expect((await listedToClients(listings)).map((list) => list.length)).toEqual([
    listings.length,
    listings.length,
  ]);
});

function comparedWithAjv(patterns, isDraft07, compare) {
  const stock = new (isDraft07 ? Ajv : Ajv2020)({ strict: false, validateSchema: false, allErrors: true });
  // No schema here needs that tracking, and Ajv's throws on some.
  stock.opts.unevaluated = false;
  const holds = (schema, values) => {
    const marker = isDraft07 ? { $schema: DRAFT_07 } : {};
    const outputSchema = plain({
      ...marker,
      allOf: [schema],
      definitions: { a: { minLength: 1, maxItems: 1 } },
    });
    const [tool, validate] = [toolOf({ outputSchema }), stock.compile(outputSchema)];
    for (const one of plain(values)) compare(checkOutput(tool, one), validate(one));
  };
  fc.assert(fc.property(schemas(patterns, isDraft07), fc.array(value, { minLength: 10 }), holds), {
    seed: SEED,
    numRuns: 150,
  });
}

test.each([true, false])(
  "a restated schema accepts what the dialect's own Ajv does (draft-07: %s)",
  (isDraft07) => {
    comparedWithAjv(["^a", "b"], isDraft07, (ours, theirs) => expect(ours).toBe(theirs));
  },
);

test("patterns that are left to the upstream never make a schema stricter", () => {
  comparedWithAjv(["^(?=a)", "^(?!a)", "b"], false, (ours, theirs) => expect(ours || !theirs).toBe(true));
});
