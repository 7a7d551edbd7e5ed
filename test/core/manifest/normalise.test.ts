import { expect, test } from "vitest";
import { digestOf } from "../../../src/core/digest.ts";
import { connector, grant, policyTest, review, reviewed, TRACKER_TOOLS } from "../../support/manifests.ts";
import { parseValid } from "./parsing.ts";

const bearer = { type: "bearer", secret: { env: "A" } };
const allow = [{ connector: "c", tool: "t" }];
const testManifest = (name, spec) => policyTest(name, { caller: {}, allow, ...spec });
const rule = (key) => ({ arguments: { key } });

test.each([
  [
    connector,
    { enabled: undefined },
    { enabled: false, transport: "streamable-http", auth: { type: "none" } },
  ],
  [
    connector,
    {},
    { headers: {}, limits: { callTime: "30000ms", tools: 1000 }, discovery: { maxAge: "300s" } },
  ],
  [connector, { auth: bearer }, { auth: { ...bearer, scheme: "Bearer", revision: 1, rotation: "review" } }],
  [connector, { limits: { callTime: "1m" } }, { limits: { callTime: "60s" } }],
  [connector, { discovery: { maxAge: "0s", every: "1d" } }, { discovery: { maxAge: "0h", every: "024h" } }],
  [connector, { url: "https://a.example/mcp" }, { url: "HTTPS://A.example:443/x/../mcp?" }],
  [
    review,
    {},
    {
      credentialRevision: "1",
      onChange: "block",
      tools: reviewed(TRACKER_TOOLS, { accept: ["text", "text"] }),
    },
  ],
  [review, { url: "https://a.example/" }, { url: "https://A.example" }],
  [grant, { tools: ["a", "b"] }, { tools: [{ name: "b", arguments: {} }, { name: "a" }], arguments: {} }],
  [
    grant,
    { to: { groups: ["a", "b"], subjects: ["c"] } },
    { to: { subjects: ["c", "c"], groups: ["b", "a"] } },
  ],
  [grant, rule({ oneOf: [1, "1", true] }), rule({ oneOf: ["1", true, 1, 1], optional: false })],
  [
    grant,
    rule({ glob: ["a", "b"], path: { within: ["a", "b"] } }),
    rule({ path: { within: ["b", "a"] }, glob: ["b", "a"] }),
  ],
  [
    grant,
    rule({ url: { origins: ["https://a.example"] } }),
    rule({ url: { origins: ["https://A.example:443/"] } }),
  ],
  [grant, { expires: "2027-01-01T10:00:00Z" }, { expires: "2027-01-01T12:00:00.000+02:00" }],
  [testManifest, {}, { deny: [], caller: { groups: [] } }],
])("equivalent manifests have the same digest (%#)", (build, short, long) => {
  const { manifest, digest } = parseValid(build("a", long));
  expect(digest).toBe(parseValid(build("a", short)).digest);
  expect(digest).toBe(digestOf(manifest));
  expect(parseValid(manifest).manifest).toStrictEqual(manifest);
});

test.each([
  [connector, { url: "https://a.example/mcp" }, { url: "https://a.example/mcp/" }],
  [connector, { limits: { callTime: "1m" } }, { limits: { callTime: "60001ms" } }],
  [grant, rule({ equals: 1 }), rule({ equals: "1" })],
  [grant, rule({ max: 1 }), rule({ max: 1, optional: true })],
  [grant, { expires: "2027-01-01" }, { expires: "2027-01-01T00:00:00Z" }],
  [testManifest, {}, { allow: [{ ...allow[0], arguments: {} }] }],
])("different manifests have different digests (%#)", (build, one, other) => {
  expect(parseValid(build("a", one)).digest).not.toBe(parseValid(build("a", other)).digest);
});

test("empty labels and an empty description do not change the digest", () => {
  const metadata = { labels: {}, description: "", name: "reads" };
  expect(parseValid({ ...grant(), metadata }).digest).toBe(parseValid(grant()).digest);
});

test("a tool's definition is never altered", () => {
  const inputSchema = {
    required: ["b", "a", "a"],
    default: null,
    maximum: 2 ** 63,
    enum: ["007", 7],
    items: {},
  };
  const definition = { description: "${HOME}\0", inputSchema };
  const { tools } = parseValid(review("a", { tools: reviewed({ t: definition }) })).manifest.spec;
  expect(JSON.stringify(tools.t.definition)).toBe(JSON.stringify(definition));
});
