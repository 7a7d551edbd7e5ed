import { readdirSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { schemaFiles } from "../../../src/core/manifest/kinds/schema-files.ts";
import { KIND_SCHEMAS } from "../../../src/core/manifest/schema.ts";
import { connector, grant, policyTest, review, reviewed, sink } from "../../support/manifests.ts";
import { parse } from "./parsing.ts";

const FOLDER = new URL("../../../schemas/", import.meta.url);
const read = (name) => readFileSync(new URL(name, FOLDER), "utf8");

const FULL = [
  connector("a", {
    auth: { type: "bearer", scheme: "Token", secret: { file: "a" }, revision: "2", rotation: "follow" },
    headers: { A: "b" },
    record: ["results"],
    discovery: { request: "x", maxAge: "1m", every: "1h" },
    limits: { callTime: "1m", tools: 5 },
  }),
  review("a", { onChange: "block", tools: reviewed({ t: {} }, { as: "u", accept: ["image"] }) }),
  grant("a", {
    tools: ["a", { name: "b", arguments: { n: { min: 1, optional: true }, x: { absent: true } } }],
    arguments: { k: { oneOf: ["a"], path: { within: ["a"] }, url: { origins: ["https://a.example"] } } },
  }),
  sink("a", {
    urlSecret: { file: "a" },
    origin: "https://a.example",
    auth: { type: "header", header: "A", secret: { env: "B" } },
    signWith: { vault: "c", key: "d" },
    format: "slack",
    events: ["call.*"],
    where: { connectors: ["a"], outcomes: ["denied"], approvers: ["b"] },
    include: ["arguments"],
  }),
  policyTest("a", {
    caller: { subject: "s", groups: ["g"] },
    allow: [{ connector: "c", tool: "t", arguments: {} }],
  }),
];

/** Copies of a value with one part left out, replaced or added to. */
function* variations(value) {
  yield* [undefined, null, [], {}, "", "Not Valid!", "x".repeat(300)];
  // Where text is wanted, these would be read as typed.
  if (typeof value === "number" || typeof value === "boolean") yield* [0, 1.5, false];
  if (typeof value !== "object") return;
  if (!Array.isArray(value)) yield { ...value, extra: [] };
  for (const [key, child] of Object.entries(value)) {
    for (const varied of variations(child))
      yield Array.isArray(value) ? value.with(key, varied) : { ...value, [key]: varied };
  }
}

test("schemas/ is up to date (npm run schemas)", () => {
  expect(Object.fromEntries(readdirSync(FOLDER).map((name) => [name, read(name)]))).toEqual(schemaFiles());
});

test("the kinds use only keywords that the reader enforces", () => {
  const keywordsOf = (schema) => {
    const children = [
      schema.items,
      schema.additionalProperties,
      ...(schema.anyOf ?? []),
      ...Object.values(schema.properties ?? {}),
    ];
    return [...Object.keys(schema), ...children.filter(Boolean).flatMap(keywordsOf)];
  };
  expect([...new Set(Object.values(KIND_SCHEMAS).flatMap(keywordsOf))].sort().join(" ")).toBe(
    "additionalProperties anyOf const description enum items maxLength maximum minItems minLength minProperties minimum pattern properties required title type",
  );
});

test.each(FULL)("a $kind that the published schemas refuse is refused here too", (written) => {
  const ajv = new Ajv({ allowUnionTypes: true });
  const fitsAny = ajv.compile(JSON.parse(read("manifest.json")));
  const fitsOwn = ajv.compile(JSON.parse(read(`${written.kind.toLowerCase()}.json`)));
  expect([fitsAny(written), fitsOwn(written), parse(written).objects.length]).toEqual([true, true, 1]);

  const texts = [...variations(written)].map((varied) => JSON.stringify(varied ?? null));
  const refused = texts.filter((text) => !fitsOwn(JSON.parse(text)));
  expect(refused.length).toBeGreaterThan(50);
  expect(refused.filter((text) => fitsAny(JSON.parse(text)) || parse(text).diagnostics.length === 0)).toEqual(
    [],
  );
});
