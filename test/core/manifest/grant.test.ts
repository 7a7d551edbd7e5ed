import { expect, test } from "vitest";
import { grant, policyTest } from "../../support/manifests.ts";
import { mistake, only, said } from "./reading.ts";

const ruled = (rule, path = "key") => grant("a", { arguments: { [path]: rule } });

test("everyone stands alone", () => {
  expect(only(grant("a", { to: { everyone: true } })).manifest.spec.to).toEqual({ everyone: true });
  expect(mistake(grant("a", { to: { everyone: true, groups: ["g"] } })).code).toBe("conflict");
  expect(mistake(grant("a", { to: { everyone: false } })).code).toBe("invalid_value");
});

test("a tool is listed once, in either form", () => {
  expect(mistake(grant("a", { tools: ["t", { name: "t" }] })).code).toBe("duplicate_tool");
});

test.each(["", "a..b", ".a", "a.", "*", "*.a", "a*", "a[*].b", "a. b", `${"a.".repeat(32)}a`])(
  "%j is no rule path",
  (path) => {
    expect(mistake(ruled({ max: 1 }, path)).code).toBe("invalid_rule");
  },
);

test.each([
  [{ optional: true }, "restricts nothing"],
  [{ absent: true, equals: "a" }, "absent"],
  [{ absent: true, optional: true }, "absent"],
  [{ min: 2, max: 1 }, "min above max"],
  [{ max: 1, glob: ["a"] }, "nothing can match"],
  [{ max: 1, equals: 2 }, "allows no value"],
  [{ glob: ["1"], oneOf: [1, 2] }, "allows no value"],
  [{ equals: "a", oneOf: ["b"] }, "not in its oneOf"],
  [{ url: { origins: ["a.example"] } }, "must be an origin"],
  [{ url: { origins: ["https://a.example/docs"] } }, "must be an origin"],
  [{ url: { origins: ["https://*.example"] } }, "must be an origin"],
  [{ url: { origins: ["https://me@a.example"] } }, "must be an origin"],
  [{ path: { within: ["docs/../src"] } }, '".."'],
  [{ path: { except: [".."] } }, '".."'],
  [{ path: { except: ["secrets/**"] } }, "not a pattern"],
  [{ path: { within: ["docs\\api"] } }, "backslash"],
])("the rule %j is refused, for the Grant or for one tool", (rule, words) => {
  expect(mistake(ruled(rule))).toMatchObject(said("invalid_rule", words));
  const tools = [{ name: "t", arguments: { key: rule } }];
  expect(mistake(grant("a", { tools }))).toMatchObject(said("invalid_rule", words));
});

const usesOf = (text) => [
  { equals: text },
  { oneOf: [text] },
  { glob: [`${text}-*`] },
  { path: { within: [`home/${text}`], except: ["home/shared"] } },
  { path: { except: [text] } },
  { url: { origins: [`https://${text}.pages.example`] } },
];

test.each([
  ...usesOf("${subject}"),
  { equals: "$5 {a}" },
  { path: {} },
  { min: 1, max: 1 },
  { equals: "${subject}", oneOf: ["ana"] },
])("the rule %j is kept as written", (rule) => {
  expect(only(ruled(rule, "files.*.name")).manifest.spec.arguments).toEqual({ "files.*.name": rule });
});

test.each(["${HOME}", "${subject", "${}", "${subject}${ subject }"].flatMap(usesOf))(
  "the variable in %j is refused",
  (rule) => {
    expect(mistake(ruled(rule)).code).toBe("unknown_variable");
  },
);

test("a Test needs a case", () => {
  expect(mistake(policyTest("a", { caller: {}, allow: [] }))).toMatchObject(said("empty_value", "no case"));
});
